#pragma once

#include <string_view>
#include <vector>

#include "analysis/fabric/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

// Switches of the expected cabling that a sweep did not find, be their links down or silent.

/// Whether the port should lead to a switch that the sweep did not find at all.
bool leads_to_lost_switch(const Facts& facts, PortRef port);

/// Findings of `rule` for the switches behind such ports. Those that were cabled to each other are one, and
/// its members are the broken cables and the nodes that are cut off.
Findings lost_switch_findings(const Facts& facts, const Rule& rule, const std::vector<PortRef>& ports);

/// The detail of those findings.
struct LostSwitches {
  const Facts* facts = nullptr;
  std::vector<NodeRef> switches;  ///< Those that have a cable to what is left.
  std::vector<PortRef> broken;    ///< The sweep's ports at those cables.
  std::vector<NodeRef> cut_off;
};

/// False if most of the subnet is cut off, since then it is rather the sweeping host that is.
bool is_seen_from_outside(const Finding& finding);

/// `what` is what is wrong with them: "has no link".
Sentences word_lost_switches(const LostSwitches& lost, std::string_view what);

}  // namespace rdmakit
