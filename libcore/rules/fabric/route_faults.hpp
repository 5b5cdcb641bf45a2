#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "analysis/fabric/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// Collects the routes that break one rule, and makes one finding for each cause. Faults have one cause if
/// they share their destination or their switch.
class RouteFaults {
 public:
  struct Fault {
    NodeRef at;                  ///< The switch at which it goes wrong.
    std::vector<PortRef> exits;  ///< The ports at fault, if it takes any.
    Severity severity = Severity::critical;
    size_t routes = 0;
    Lid lid = 0;
  };

  RouteFaults(const Facts& facts, const Rule& rule) : facts_(facts), rule_(rule) {}

  void add(PortRef destination, Fault fault);
  /// With `one_cause`, all of them are one finding.
  void report(Findings& findings, bool one_cause = false) const;

 private:
  using Faults = std::map<std::pair<PortRef, NodeRef>, Fault>;

  Finding finding_for(const std::vector<const Faults::value_type*>& faults) const;

  const Facts& facts_;
  const Rule& rule_;
  Faults faults_;
};

/// For the findings of a RouteFaults. `what` is what the packets do.
Sentences word_route_fault(const Finding& finding, std::string_view what);

/// The rule of broken_routes.cpp that the route breaks, if any.
const Rule* rule_broken_by(const Trace& trace);

}  // namespace rdmakit
