#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/finding.hpp"
#include "model/fleet/fleet.hpp"

// A rule of a fleet makes one finding for each host, so that each can be acknowledged. Its grouping then
// joins the hosts that are alike.
namespace rdmakit {

/// At the port if there is just one, and otherwise at the host with the ports as its members.
Finding finding_on_host(const Rule& rule, Severity severity, const FleetHost& host,
                        const std::vector<const FleetPort*>& ports);
Cover cover_on_host(const Finding& finding);

/// The finding itself, or those that it stands for.
std::vector<const Finding*> findings_of_hosts(const Finding& finding);
/// "elm[05,31]", cut short if it is very long.
std::string hosts_text(std::vector<std::string> hosts);
/// "510 others have", or "the other has".
std::string others_have(size_t count);
/// If its ends do not say so, a sentence that gives a few of the switch ports. It starts with a space.
std::string switch_ports_sentence(const Finding& finding);

/// Whether the host has itself reported a fault that is still there, or that was acknowledged.
bool reports_itself(const FleetHost& host, const std::function<bool(const OwnFinding&)>& is_it);

}  // namespace rdmakit
