#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "analysis/fabric/evidence.hpp"
#include "check/finding.hpp"

namespace rdmakit {

// What a history adds to a finding. Without one, these add and find nothing.

using Amount = uint64_t EventAmounts::*;
using PastEvents = std::vector<Past::Entry>;

/// Those of the cable with these ends, oldest first.
PastEvents events_on(const FabricEvidence& evidence, const Places& ends);
uint64_t sum_of(std::span<const Past::Entry> events, Amount amount);

/// Says since when the finding's errors have come, and whether they are getting worse. Returns their events.
PastEvents add_episode(Finding& finding, const FabricEvidence& evidence, Amount amount);
/// Says since when a state has lasted: since the last of these events on the cable.
void add_beginning(Finding& finding, const FabricEvidence& evidence, const Places& cable,
                   std::initializer_list<EventKind> kinds);

/// Whether sweeps have found the cable down and then up again too often for repairs to explain it.
bool keeps_dropping_out(const FabricEvidence& evidence, const Places& cable);

constexpr std::chrono::hours one_day{24};
constexpr uint64_t many_in_a_day = 3;

}  // namespace rdmakit
