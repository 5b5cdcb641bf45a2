#pragma once

#include <string_view>

#include "format/json_writer.hpp"
#include "model/fleet/fleet.hpp"

// The line that `rdmastat snapshot` prints. Keys may be added within a version, and every later release must
// read it.
namespace rdmakit {

constexpr unsigned host_snapshot_version = 1;
constexpr size_t most_ports_of_a_host = 1024;

/// Writes what follows the common head of a report. `reading` has the counters of the host's ports.
void write_host_snapshot(JsonWriter& json, const FleetHost& host, const HostSnapshot& reading);

/// Throws UsageError with the cause. The counters are passed over.
FleetHost parse_host_snapshot(std::string_view line);

}  // namespace rdmakit
