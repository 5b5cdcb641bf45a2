#include "analysis/fabric/folded_evidence.hpp"

namespace rdmakit {

FoldedEvidence::FoldedEvidence(const FabricEvidence& as_read)
    : baseline_(as_read.baseline != nullptr ? std::optional(FoldedSweep(*as_read.baseline)) : std::nullopt),
      now_(baseline_ ? FoldedSweep(as_read.sweep, *baseline_) : FoldedSweep(as_read.sweep)) {
  if (as_read.expected != nullptr && !as_read.plan) expected_ = folded(*as_read.expected);
}

FabricEvidence FoldedEvidence::in_place_of(const FabricEvidence& as_read) const {
  return {now_.sweep,
          baseline_ ? &baseline_->sweep : nullptr,
          expected_ ? &*expected_ : as_read.expected,
          as_read.thresholds,
          as_read.suppressed,
          as_read.all_routes,
          as_read.wants_physical,
          as_read.plan,
          as_read.past,
          as_read.remembered,
          as_read.lacks_criteria,
          as_read.found_history,
          as_read.problems,
          as_read.expected_from,
          as_read.each_host};
}

}  // namespace rdmakit
