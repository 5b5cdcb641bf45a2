#pragma once

#include "format/json_writer.hpp"
#include "model/fabric/physical.hpp"
#include "store/fabric/json_value.hpp"

namespace rdmakit {

// The physical layer in a snapshot, as objects without the members that were not read.

void write_readings(JsonWriter& json, PortReadings readings);
void write_readings(JsonWriter& json, NodeReadings readings);
/// These throw UsageError that names the member.
void read_readings(const JsonValue& object, PortReadings& readings);
void read_readings(const JsonValue& object, NodeReadings& readings);

}  // namespace rdmakit
