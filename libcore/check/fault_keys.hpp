#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/rule.hpp"

// What makes a finding the same as an earlier one.
namespace rdmakit {

/// Null for a rule that this release does not have.
const Rule* rule_named(const Rules& rules, std::string_view name);

/// One for each end. Two findings of a rule are the same if they share one.
std::vector<std::string> finding_keys(std::string_view rule, const Places& ends);

/// The same for their faults. Whatever is wrong with a link is one fault, while the faults of a whole switch
/// or fabric have nothing to do with each other.
std::vector<std::string> fault_keys(const Rule& rule, const Places& ends);

}  // namespace rdmakit
