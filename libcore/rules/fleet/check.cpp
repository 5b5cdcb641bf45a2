#include "rules/fleet/check.hpp"

#include <array>

#include "check/engine.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

constexpr std::array fleet_families{
    &silent_hosts_family, &adapter_counts_family, &heard_cables_family, &host_addresses_family, &drift_family,
};

constexpr std::array<JoinEffects, 3> fleet_causes{join_overruled, join_subnets_to_cables, join_victims};

}  // namespace

Rules fleet_rules() {
  return rules_of(fleet_families);
}

FleetVerdict::FleetVerdict(const Fleet& fleet, const CablePlan* plan, std::span<const Acknowledgement> known,
                           const Warn& warn)
    : facts_(fleet, plan) {
  Findings findings = find_all(fleet_families, facts_);
  append(findings, find_hosts_own(facts_, reported_rules_));
  const auto on_unused = [&](const Acknowledgement& entry) {
    if (warn) warn(fmt::format("{}: the entry for {} matches no finding", entry.origin, entry.selection));
  };
  findings_ = conclude(std::move(findings), {.entries = known, .on_unused = on_unused}, fleet_causes);
}

}  // namespace rdmakit
