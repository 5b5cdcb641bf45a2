#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/acknowledge.hpp"
#include "check/recall.hpp"
#include "check/track.hpp"

namespace rdmakit {

/// Nests the effects of one cause under it. It is for logic that spans rules.
using JoinEffects = void (*)(Findings&);

/// For a check that has a memory. Its findings refer to the book.
struct Tracking {
  FaultBook& book;
  Rules rules;
  FaultScope scope;
  /// If the findings are of a new reading, which moves the book on. Otherwise the book has seen them.
  std::optional<Timeline::Step> step;
  Observer observer;
};

/// What every check does with the findings of its rules: it tracks their faults and adds those that are still
/// open, acknowledges them, joins effects to their causes in the order given, groups each rule's findings as
/// that rule says, and ranks them worst first.
Findings conclude(Findings findings, const KnownFaults& known = {}, std::span<const JoinEffects> causes = {},
                  const Tracking* tracking = nullptr);

/// Whether any is above info.
bool needs_attention(const Findings& findings);
/// For the check of one host: whether the finding's rule would take it out of service.
bool drains_host(const Finding& finding);
/// The places whose hosts the findings' rules would take out of service. Where a finding has a fault, that
/// must be open. With `only_faults`, it must have one.
Places places_to_drain(const Findings& findings, bool only_faults = false);

}  // namespace rdmakit
