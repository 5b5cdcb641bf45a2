#pragma once

#include <string>
#include <vector>

#include "format/fields.hpp"
#include "format/json_writer.hpp"
#include "format/page.hpp"
#include "model/host/host.hpp"
#include "report/report.hpp"

/// How every report about this host speaks of ports and their counters.
namespace rdmakit {

/// A port with its device. A device that has no ports gets a row with a blank one.
struct PortRow {
  const HostDevice* device = nullptr;
  const HostPort* port = nullptr;
};
std::vector<PortRow> port_rows(const HostSnapshot& host);

/// The columns that every table of ports has, by name: device, port, state, gbps and so on.
Field<PortRow> port_column(std::string_view name, In uses);

/// A report that has the snapshot's host, time and problems, and a note if there are no devices.
Report host_report(const HostSnapshot& host);

/// JSON members.
void write_device_identity(JsonWriter& json, const HostDevice& device);
void write_device_counters(JsonWriter& json, const HostDevice& device);
void write_port_link(JsonWriter& json, const HostPort& port);
void write_port_counters(JsonWriter& json, const HostPort& port);

/// The sum of the error counters; nothing if none was read.
std::optional<uint64_t> error_total(const Counters& counters);
/// "symbol_error=65535+ link_downed=1": the errors that are not 0, and whatever is saturated.
std::string notable_counters(const Counters& counters);
/// The same for all counters.
std::string all_counters(const Counters& counters);
Tone tone_of(const Counter& counter);

}  // namespace rdmakit
