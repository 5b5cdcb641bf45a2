// Hosts that should have answered.
#include "rules/fleet/common.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule no_snapshot_rule{
    .name = "no_snapshot",
    .kind = FindingKind::unreachable,
    .fires =
        "A host that --nodes names has sent no snapshot that can be used. It also makes the run incomplete.",
    .matters = "Nothing is known of its adapters. The host may be down, or only out of the shell's reach.",
    .advice = "Run rdmastat snapshot there by hand, and see what it or the shell says.",
    .word =
        [](const Finding& finding) { return Sentences{hosts_text(finding.hosts()) + " did not answer."}; },
    .groups = {[](const Finding&) { return std::optional(Group()); }},
    .drains = never,
    .closing = Closing::not_kept,
};

Findings find_silent_hosts(const FleetFacts& facts) {
  Findings findings;
  for (const std::string& name : facts.fleet.silent)
    findings.emplace_back(no_snapshot_rule, Severity::warning, Places{fleet_place(name)});
  return findings;
}

}  // namespace

const FleetFamily silent_hosts_family{{&no_snapshot_rule}, find_silent_hosts};

}  // namespace rdmakit
