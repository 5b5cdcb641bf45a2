#pragma once

#include <functional>

#include "analysis/fabric/naming.hpp"

namespace rdmakit {

/// Findings of one kind, each about one link.
using LinkFindings = std::vector<std::pair<Link, Finding>>;

/// Where nearly all cables of a switch have a finding, the switch is the cause: `of_switch` makes one
/// finding in their place. The others stay as they are.
std::vector<Finding> merge_switch_wide(LinkFindings findings,
                                       const std::function<Finding(NodeRef, size_t cables)>& of_switch);

}  // namespace rdmakit
