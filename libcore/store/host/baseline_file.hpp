#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/fault.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// For StateFile.
constexpr const char* baseline_kind = "rdmastat check";
constexpr unsigned baseline_version = 1;

struct HostState {
  HostBaseline baseline;
  FaultBook book;
};

/// Throws UsageError.
HostState parse_host_state(const InputFile& file);
/// The members of a state file that follow its kind and version.
void write_host_state(JsonWriter& json, const HostBaseline& baseline, const FaultBook& book);

}  // namespace rdmakit
