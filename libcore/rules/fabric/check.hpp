#pragma once

#include <memory>
#include <span>

#include "analysis/fabric/facts.hpp"
#include "base/warn.hpp"
#include "check/recall.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules fabric_rules();

/// The findings refer to the facts, and those to the evidence's sweeps.
struct FabricVerdict {
  std::shared_ptr<const Facts> facts;
  Findings findings;
  const FaultBook* book = nullptr;  ///< If the check had a memory.
  FaultScope scope;

  const FabricEvidence& evidence() const { return facts->evidence; }
};

/// The faults of earlier checks.
struct FabricMemory {
  FaultBook* book = nullptr;
  std::optional<Timeline::Step> step;  ///< If the book has not yet seen the sweep.
  std::optional<TimeSpan> span;        ///< To report all that were open within it.
  bool lacks_start_of_span = false;
  bool lacks_acknowledgements = false;
};

/// Worst first. `warn` is told of the acknowledgements that are of no use.
FabricVerdict check_fabric(const FabricEvidence& evidence, std::span<const Acknowledgement> known = {},
                           const Warn& warn = {}, const FabricMemory& memory = {});

/// The same findings one by one, neither grouped nor ranked, for a list that has an order of its own.
FabricVerdict find_fabric_faults(const FabricEvidence& evidence, std::span<const Acknowledgement> known = {},
                                 const Warn& warn = {});

}  // namespace rdmakit
