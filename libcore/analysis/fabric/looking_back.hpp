#pragma once

#include <set>

#include "analysis/fabric/finding.hpp"
#include "model/fabric/event.hpp"
#include "model/fabric/state.hpp"

// What a history adds to a check.
namespace rdmakit {

/// The ports whose past bears on the findings.
std::set<PortKey> ports_with_a_past(const FabricFindings& findings);
/// Adds up repeated flaps, and says since when each finding holds and whether it is getting worse.
void add_past(FabricFindings& findings, const Past& past, TimeSpan judged);

/// Adds to the sweep's fault counters what was cleared from them between two states, of which the later one
/// follows the sweep. A change that spans many sweeps then misses nothing that was recorded.
void restore_cleared(Sweep& sweep, const FabricState& earlier, const FabricState& later);

/// Whether it is older than the state by its counters as well as by its time. A clock that has stepped back
/// explains only the time.
bool is_backfill(const Sweep& sweep, const Sweep& remembered);

}  // namespace rdmakit
