#pragma once

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// Whether the port should lead to a switch that the sweep did not find at all.
bool leads_to_lost_switch(const Facts& facts, PortRef port);

/// Findings of `rule` for the switches beyond such ports. Those that were cabled to each other are one, and
/// its members are the broken cables and the nodes that are cut off.
FabricFindings lost_switch_findings(const Facts& facts, FabricRule rule, const std::vector<PortRef>& ports);

}  // namespace rdmakit
