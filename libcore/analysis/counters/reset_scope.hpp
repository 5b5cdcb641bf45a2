#pragma once

#include "model/fabric/reset_plan.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

struct ResetScope {
  bool saturated_only = false;
  bool errors_only = false;
};

/// The counters to clear on each selected port. Only counters that were read and are not zero are
/// cleared, so that nothing is lost unseen.
ResetPlan plan_reset(const Sweep& sweep, ResetScope scope);

}  // namespace rdmakit
