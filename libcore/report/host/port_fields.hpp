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

/// What a device is: its name, driver, firmware and so on.
FieldTable<HostDevice> device_identity_fields();
FieldTable<HostDevice> device_counter_fields();
/// Which port it is, and the state and rate of its link.
FieldTable<HostPort> port_link_fields();
FieldTable<HostPort> port_counter_fields();
/// Both kinds as fields of a row, from which a report picks its columns.
FieldTable<PortRow> port_row_fields(const FieldTable<HostDevice>& of_device,
                                    const FieldTable<HostPort>& of_port);

/// The members "devices" and "ports". `write_more` adds the members that only some ports have.
void write_devices_and_ports(JsonWriter& json, const HostSnapshot& host,
                             const FieldTable<HostDevice>& of_device, const FieldTable<HostPort>& of_port,
                             void (*write_more)(JsonWriter&, const HostPort&) = nullptr);

/// A report that has the snapshot's host, time and problems, and a note if there are no devices.
Report host_report(const HostSnapshot& host);

/// The sum of the error counters; nothing if none was read, or if those that were not may hold the only
/// errors.
std::optional<uint64_t> error_total(const HostPort& port);
/// "symbol_error=65535+ link_downed=1": the errors that are not 0, and whatever is saturated.
std::string notable_counters(const Counters& counters);
/// The same for all counters.
std::string all_counters(const Counters& counters);
Tone tone_of(const Counter& counter);

}  // namespace rdmakit
