#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/fabric/state.hpp"

// What `ibfabricerr --state` keeps in a StateFile. Every later release must open it.
namespace rdmakit {

constexpr const char* fabric_state_kind = "ibfabricerr";
constexpr unsigned fabric_state_version = 1;
/// Over 8 KiB for each port of the largest subnet. The file is never held whole.
constexpr size_t fabric_state_limit = 4096 * mebibyte;

/// The members that follow the kind and version.
void write_fabric_state(JsonWriter& json, const FabricState& state);
/// Throws UsageError with the file, line and cause.
FabricState parse_fabric_state(const InputFile& file);

}  // namespace rdmakit
