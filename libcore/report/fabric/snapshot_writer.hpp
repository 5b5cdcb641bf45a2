#pragma once

#include "format/json_writer.hpp"
#include "model/fabric/history.hpp"

namespace rdmakit {

// The two saved formats. source/file/fabric/snapshot_json.cpp reads them, and every later release must.

/// The members of a snapshot that follow the common head.
void write_snapshot(JsonWriter& json, const Fabric& fabric);
/// The members of a state file that follow its kind and version.
void write_fabric_state(JsonWriter& json, const FabricHistory& history);

/// A counter in base units: bytes for those that count words.
Value in_base_units(const FabricPort& port, PortCounter counter);

}  // namespace rdmakit
