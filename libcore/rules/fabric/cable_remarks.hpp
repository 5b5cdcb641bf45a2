#pragma once

#include "analysis/fabric/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// What is wrong with a cable, which decides what a technician needs to know of it.
enum class CableFault { errors, went_down, in_module, other };

/// Adds what the physical layer tells of the finding's ends: their serial numbers, and the worst lane or why
/// the link last went down.
void add_cable_remarks(Finding& finding, const Facts& facts, CableFault fault);

}  // namespace rdmakit
