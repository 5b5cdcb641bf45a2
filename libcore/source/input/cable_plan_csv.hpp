#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/cable_plan.hpp"

namespace rdmakit {

/// Whether one of the first rows is the heading of a cable plan, or of most of one.
bool is_cable_plan(std::string_view text);
/// Adds the file's rows to the plan. Throws UsageError with the file, line and cause, and warns of rows that
/// name no cable.
void read_cable_plan(const InputFile& file, CablePlan& plan, const Warn& warn);

}  // namespace rdmakit
