#pragma once

#include <map>
#include <string>

#include "analysis/fleet/facts.hpp"
#include "check/finding.hpp"

// What the hosts' own rules have found, each rule's findings folded into one.
namespace rdmakit {

/// The rules that snapshots name, which may be those of a later release. Their findings come with their
/// words.
class ReportedRules {
 public:
  const Rule& rule_of(const OwnFinding& own);

 private:
  std::map<std::string, Rule> rules_;
};

Findings find_hosts_own(const FleetFacts& facts, ReportedRules& rules);

/// Nests timeouts and received pauses under a host that had link errors, or sent pauses, at that time. What
/// has ended and was never a fault is only of use for that, and goes.
void join_victims(Findings& findings);

/// The hosts whose findings are nested in this one as its victims, in natural order.
std::vector<std::string> witnesses_of(const Finding& finding);
/// When the earliest of a finding's own faults may have begun.
std::optional<WallTime> beginning_of(const Finding& finding);

}  // namespace rdmakit
