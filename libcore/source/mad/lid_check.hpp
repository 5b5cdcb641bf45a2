#pragma once

#include <functional>

#include "model/fabric/addresses.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/mad/relays.hpp"

namespace rdmakit {

/// Counters come by LID and do not say whose they are. This asks who answers at the group's LID now.
/// If it is not the group's node, or nobody, the group loses its counters and gets a gap.
void verify_lid(SubnetAgents& agents, Sweep& sweep, const PortGroup& group,
                std::function<void()> if_confirmed = {});

/// Replaces a cache's word on a switch's links with their present state and rate. Call it once the
/// switch's LID is confirmed.
void refresh_switch_links(SubnetAgents& agents, SweepBuilder& builder, NodeRef node);

}  // namespace rdmakit
