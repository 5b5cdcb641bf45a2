#pragma once

#include <optional>

#include "analysis/fabric/evidence.hpp"
#include "model/fabric/folding.hpp"

namespace rdmakit {

/// The sweeps of some evidence, with their planes folded into cables.
class FoldedEvidence {
 public:
  explicit FoldedEvidence(const FabricEvidence& as_read);
  FoldedEvidence(const FoldedEvidence&) = delete;
  FoldedEvidence& operator=(const FoldedEvidence&) = delete;

  /// The same evidence with these sweeps. A plan and remembered cabling never have planes.
  FabricEvidence in_place_of(const FabricEvidence& as_read) const;
  const FoldedSweep& now() const { return now_; }

 private:
  std::optional<FoldedSweep> baseline_;
  FoldedSweep now_;
  std::optional<Sweep> expected_;
};

}  // namespace rdmakit
