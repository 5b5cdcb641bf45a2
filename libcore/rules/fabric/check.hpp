#pragma once

#include <memory>
#include <span>

#include "analysis/fabric/facts.hpp"
#include "base/warn.hpp"
#include "check/finding.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules fabric_rules();

/// The findings refer to the facts, and those to the evidence's sweeps.
struct FabricVerdict {
  std::shared_ptr<const Facts> facts;
  Findings findings;

  const FabricEvidence& evidence() const { return facts->evidence; }
};

/// Worst first. `warn` is told of the acknowledgements that are of no use.
FabricVerdict check_fabric(const FabricEvidence& evidence, std::span<const Acknowledgement> known = {},
                           const Warn& warn = {});

/// The same findings one by one, neither grouped nor ranked, for a list that has an order of its own.
FabricVerdict find_fabric_faults(const FabricEvidence& evidence, std::span<const Acknowledgement> known = {},
                                 const Warn& warn = {});

}  // namespace rdmakit
