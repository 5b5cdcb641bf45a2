// The light and heat of an Ethernet port's transceiver. They warn of errors to come, so they drain no host.
#include "rules/host/families.hpp"
#include "rules/host/link_change.hpp"

namespace rdmakit {
namespace {

Sentences word_module(const Finding& finding) {
  return {fmt::format("The module of {} {}.", netdev_of(finding),
                      join(finding.detail_as<std::vector<std::string>>(), ", and "))};
}

constexpr Rule weak_light_rule{
    .name = "weak_light",
    .kind = FindingKind::physical,
    .fires =
        "A lane of an active Ethernet port receives or sends less light than its module's own alarm limit. "
        "Reading a module takes CAP_NET_ADMIN.",
    .matters = "Dirt, a bent fibre or a fading laser causes bit errors, and then flaps.",
    .advice =
        "Clean both ends of the fibre, and look for a sharp bend. If the light stays weak, replace the "
        "module that sends it.",
    .word = word_module,
    .is_early_sign = true,
    .drains = never,
    .needs = Needs::modules,
};

constexpr Rule strong_light_rule{
    .name = "strong_light",
    .kind = FindingKind::physical,
    .fires =
        "A lane of an active Ethernet port receives or sends more light than its module's own alarm limit.",
    .matters = "Too much light blinds the receiver, which then makes bit errors.",
    .advice = "Check that the modules at both ends are of one type and suit the fibre's length.",
    .word = word_module,
    .is_early_sign = true,
    .drains = never,
    .needs = Needs::modules,
};

constexpr Rule hot_module_rule{
    .name = "hot_module",
    .kind = FindingKind::environment,
    .fires = "The optical module of an active Ethernet port is hotter than its own alarm limit.",
    .matters = "Heat ages a laser and causes bit errors, and the adapter may turn the port off.",
    .advice = "Check the airflow and the fans. If only this module stays hot, replace it.",
    .word = word_module,
    .drains = never,
    .needs = Needs::modules,
};

void judge_module(const Module& module, const std::string& netdev, const Place& port, Findings& all) {
  Findings findings;
  const auto add = [&](const Rule& rule, std::string name, double value, double limit,
                       const std::string& clause) {
    auto finding = std::ranges::find(findings, &rule, &Finding::rule);
    if (finding == findings.end()) {
      finding = findings.insert(finding, finding_at(rule, Severity::warning, port, {{"netdev", netdev}}));
      finding->detail = std::vector<std::string>();
    }
    finding->measure(port, std::move(name), value, limit);
    std::any_cast<std::vector<std::string>&>(finding->detail)
        .push_back(fmt::format("{} (its limit is {:g})", clause, limit));
  };
  // No link is up on so little light, so such a lane is one that the port does not use.
  constexpr double unused_dbm = -25;
  for (const bool is_sent : {false, true}) {
    const Light& light = is_sent ? module.sent : module.received;
    for (size_t lane = 1; light.limits && lane <= light.dbm.size(); ++lane) {
      const double dbm = light.dbm[lane - 1];
      const auto [low, high] = *light.limits;
      if (dbm <= unused_dbm || (dbm >= low && dbm <= high)) continue;
      add(dbm < low ? weak_light_rule : strong_light_rule,
          fmt::format("{}_dbm_lane_{}", is_sent ? "tx" : "rx", lane), dbm, dbm < low ? low : high,
          fmt::format("{} {:g} dBm on lane {}", is_sent ? "sends" : "receives", dbm, lane));
    }
  }
  if (module.celsius && module.highest_celsius && *module.celsius > *module.highest_celsius)
    add(hot_module_rule, "celsius", *module.celsius, *module.highest_celsius,
        fmt::format("is at {:g} C", *module.celsius));
  append(all, std::move(findings));
}

Findings find_module_faults(const HostFacts& facts) {
  Findings findings;
  for (const DataPort& each : facts.ports) {
    const auto& ethernet = each.port->ethernet;
    if (!ethernet) continue;
    for (const EthernetLink& link : ethernet->links) {
      if (link.module) judge_module(*link.module, link.netdev, facts.place(each), findings);
    }
  }
  return findings;
}

}  // namespace

const HostFamily modules_family{{&weak_light_rule, &strong_light_rule, &hot_module_rule}, find_module_faults};

}  // namespace rdmakit
