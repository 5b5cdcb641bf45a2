#pragma once

#include "analysis/host/rules.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

HostBaseline baseline_of(const HostSnapshot& host);

/// Counters start again at a boot, and links count errors while they first train.
bool rebooted_between(const HostBaseline& before, const HostBaseline& now);

/// Errors, flaps and vanished adapters between two checks of the same ports. The findings are not ranked.
HostFindings judge_history(const HostBaseline& before, const HostBaseline& now);

/// Pauses, discards and errors on the Ethernet side since an earlier check. `now` is the host's baseline.
HostFindings judge_ethernet_history(const HostBaseline& before, const HostBaseline& now,
                                    const HostSnapshot& host);

/// For an entry that is saved again without being read. Pauses are held against the time since the last
/// check, so an older count would look like a storm.
LinkSamples without_pauses(const LinkSamples& links);

/// Keeps the earlier value of each counter that could not be read now, so that its rise is found later.
void carry_over_unread(const HostBaseline& before, HostBaseline& now);

}  // namespace rdmakit
