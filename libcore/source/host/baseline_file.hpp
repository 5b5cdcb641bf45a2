#pragma once

#include "base/input_file.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// For StateFile.
constexpr const char* baseline_kind = "rdmastat check";
constexpr unsigned baseline_version = 1;

/// Throws UsageError.
HostBaseline parse_baseline(const InputFile& file);

}  // namespace rdmakit
