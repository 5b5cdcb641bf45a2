#pragma once

#include <set>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// The parts of a cable plan that are missing whole, such as a rack without power.
struct AbsentParts {
  FabricFindings findings;
  std::set<NodeRef> nodes;  ///< In the plan. Their cables need no findings of their own.
};
AbsentParts find_absent_parts(const Facts& facts);

}  // namespace rdmakit
