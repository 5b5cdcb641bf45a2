#pragma once

#include "format/json_writer.hpp"
#include "snapshot/host/baseline.hpp"
#include "source/file/input_file.hpp"

namespace rdmakit {

/// For StateFile.
constexpr const char* baseline_kind = "rdmastat check";
constexpr unsigned baseline_version = 1;

/// Throws UsageError.
HostBaseline parse_baseline(const InputFile& file);
void write_baseline(JsonWriter& json, const HostBaseline& baseline);

}  // namespace rdmakit
