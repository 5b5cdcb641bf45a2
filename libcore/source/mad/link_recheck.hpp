#pragma once

#include "source/mad/discovery.hpp"

namespace rdmakit {

/// Silence beyond a link that has gone down since is no hung node. This looks again at the links in front of
/// whatever failed, and returns the ports whose link was lost. It marks them with note_lost_link().
std::vector<PortRef> recheck_links(MadEngine& engine, SweepBuilder& builder, const RelayAgents& relays);

/// Gives the port a link_lost gap, in the place of the failures that the loss caused at its two ends.
void note_lost_link(SweepBuilder& builder, PortRef port);

}  // namespace rdmakit
