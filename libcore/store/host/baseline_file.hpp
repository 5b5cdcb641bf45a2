#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// For StateFile.
constexpr const char* baseline_kind = "rdmastat check";
constexpr unsigned baseline_version = 1;

/// Throws UsageError.
HostBaseline parse_baseline(const InputFile& file);
/// The members of a state file that follow its kind and version.
void write_baseline(JsonWriter& json, const HostBaseline& baseline);

}  // namespace rdmakit
