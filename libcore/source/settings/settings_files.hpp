#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/fabric/settings.hpp"

namespace rdmakit {

// These throw UsageError with the file, line and cause.

/// Lines of `0xGUID "name"`, as infiniband-diags read them. The first of two entries for a GUID wins.
/// A bad line is only a warning, unless there is no good one.
NameMap parse_name_map(const InputFile& file, const Warn& warn);
/// Lines of `Counter=COUNT` or `Counter=COUNT/h`.
Thresholds parse_thresholds(const InputFile& file);

/// Throws UsageError that suggests the nearest name.
PortCounter counter_named(std::string_view name);

}  // namespace rdmakit
