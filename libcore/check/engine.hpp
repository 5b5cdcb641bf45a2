#pragma once

#include <span>
#include <string>
#include <vector>

#include "check/acknowledge.hpp"

namespace rdmakit {

/// Nests the effects of one cause under it. It is for logic that spans rules.
using JoinEffects = void (*)(Findings&);

/// What every check does with the findings of its rules: it acknowledges them, joins effects to their causes
/// in the order given, groups each rule's findings as that rule says, and ranks them worst first.
Findings conclude(Findings findings, const KnownFaults& known = {}, std::span<const JoinEffects> causes = {});

/// Whether any is above info.
bool needs_attention(const Findings& findings);
/// The hosts that the findings' rules would take out of service. A host may be there more than once.
std::vector<std::string> hosts_to_drain(const Findings& findings);

}  // namespace rdmakit
