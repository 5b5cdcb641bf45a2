#pragma once

#include "rdmaprobe/rank/adapters.hpp"

namespace rdmakit::probe {

constexpr std::chrono::seconds longest_trace{15};

/// Follows each flow with UDP packets that have its addresses and ports, so that routers hash them alike, and
/// that expire on the way. None lives to reach the peer. The first flows are traced first.
Traced trace_flows(const Adapters& adapters, const std::vector<FlowOrder>& flows);

}  // namespace rdmakit::probe
