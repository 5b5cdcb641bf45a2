#pragma once

#include <utility>
#include <vector>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

using ResetPlan = std::vector<std::pair<const FabricPort*, CounterSet>>;

struct ResetScope {
  bool saturated_only = false;
  bool errors_only = false;
};

/// The counters to clear on each selected port. Only counters that were read and are not zero are
/// cleared, so that nothing is lost unseen.
ResetPlan plan_reset(const Fabric& fabric, ResetScope scope);

}  // namespace rdmakit
