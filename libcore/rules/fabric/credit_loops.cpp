// Routes that can deadlock.

#include "analysis/routes/credit_loops.hpp"

#include <set>

#include "base/text.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {
namespace {

struct WaitingLinks {
  Places exits;
};

Sentences word_credit_loop(const Finding& finding) {
  constexpr size_t most_named = 12;
  const Places& exits = finding.detail_as<WaitingLinks>().exits;
  return {fmt::format("The routes wait for each other in a circle of {}, which leave by {}.",
                      counted(exits.size(), "link"), some_places(exits, most_named))};
}

constexpr Rule credit_loop_rule{
    .name = "credit_loop",
    .kind = FindingKind::routing,
    .fires =
        "With --routes: the static routes between adapters use a circle of links, each directly after the "
        "one "
        "before. All routes are taken to use one virtual lane.",
    .matters =
        "A link sends only while the next has room. Under load, the whole circle can stop until the switches "
        "drop its packets, and traffic that only passes by stops with it.",
    .advice =
        "If the routing engine is lash, dfsssp, nue or torus-2QoS, it parts such routes by virtual lanes, so "
        "acknowledge this. Otherwise look in the subnet manager's log for a fallback to minhop, and for "
        "cables "
        "that break the tree. The engines updn and ftree make no such circle.",
    .word = word_credit_loop,
    .drains = never,
    .needs = Needs::routes,
};

Findings find_routes_that_deadlock(const Facts& facts) {
  if (!facts.as_read.tables || !facts.evidence.all_routes) return {};
  Findings findings;
  // The two ways round a ring are one fault, and so are the planes of its cables.
  std::set<std::set<PortRef>> told;
  for (const CreditLoop& loop : find_credit_loops(facts.as_read)) {
    std::set<PortRef> cables;
    for (const PortRef exit : loop) cables.insert(link_of(facts.cable_end(exit)).near);
    if (!told.insert(cables).second) continue;
    Finding& finding = findings.emplace_back(credit_loop_rule, Severity::warning);
    for (const PortRef exit : loop) finding.members.push_back(facts.ends_of(link_of(exit)));
    const auto is_before = [](PortRef a, PortRef b) {
      return listed_before(link_of(a).near, link_of(b).near);
    };
    finding.ends = facts.ends_of(link_of(std::ranges::min(loop, is_before)));
    finding.measure(finding.ends[0], "links", loop.size());
    finding.detail = WaitingLinks{facts.places(loop)};
  }
  return findings;
}

}  // namespace

const FabricFamily credit_loops_family{{&credit_loop_rule}, find_routes_that_deadlock};

}  // namespace rdmakit
