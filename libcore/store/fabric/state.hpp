#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/fabric/state.hpp"
#include "model/fault.hpp"

// What `ibfabricerr --state` keeps in a StateFile. Every later release must open it.
namespace rdmakit {

constexpr const char* fabric_state_kind = "ibfabricerr";
constexpr unsigned fabric_state_version = 1;
constexpr size_t fabric_state_limit = large_file_limit;

struct SavedFabricState {
  FabricState state;
  FaultBook book;
};

/// The members that follow the kind and version.
void write_fabric_state(JsonWriter& json, const FabricState& state, const FaultBook& book);
/// Throws UsageError with the file, line and cause.
SavedFabricState parse_fabric_state(const InputFile& file);

}  // namespace rdmakit
