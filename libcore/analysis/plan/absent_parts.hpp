#pragma once

#include <vector>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// The parts of a cable plan that are missing whole, such as a rack without power, each as its nodes in the
/// plan. One host or one switch is no such part.
std::vector<std::vector<NodeRef>> find_absent_parts(const Facts& facts);

}  // namespace rdmakit
