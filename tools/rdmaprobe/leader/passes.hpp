#pragma once

#include "rdmaprobe/leader/roster.hpp"

namespace rdmakit::probe {

/// Probes all flows for that long, tests the suspects again, and traces those that fail again.
void probe_flows(Crew& crew, const Roster& roster, Seconds duration, ProbeRun& run);

/// Spreads that time over the rounds of writes, and tests slow adapters again.
void load_adapters(Crew& crew, const Roster& roster, Seconds duration, ProbeRun& run);

}  // namespace rdmakit::probe
