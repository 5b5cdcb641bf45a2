#include <algorithm>
#include <set>

#include "model/fabric/physical.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {

// Heat and fans.
namespace {

std::string degrees_text(const Measurement& heat) {
  return fmt::format("at {:g} C, above its own limit of {:g}", heat.real(),
                     static_cast<double>(heat.limit.number().value_or(0)));
}

Sentences word_hot_modules(const Finding& finding) {
  const Measurement& hottest = finding.measured("celsius");
  if (!finding.has_members()) return {fmt::format("The module is {}.", degrees_text(hottest))};
  return {fmt::format("{} are too hot. The hottest, in port {}, is {}.",
                      counted(finding.member_count(), "module"), hottest.at.port().value_or(0),
                      degrees_text(hottest)),
          "So many hot modules suggest a cooling fault: check the fans, the airflow and the temperature at "
          "the inlet."};
}

std::optional<Group> by_hot_switch(const Finding& finding) {
  constexpr size_t fewest_modules = 4;
  return Group{guid_text(finding.ends[0].guid()).value_or(""), fewest_modules, {finding.ends[0].whole()}};
}

constexpr Rule hot_module_rule{
    .name = "hot_module",
    .kind = FindingKind::environment,
    .fires =
        "An optical module is hotter than its own alarm limit. Four or more in one switch are "
        "one finding.",
    .matters = "Heat ages a laser and causes bit errors, and the switch may turn the port off.",
    .advice = "Check the airflow and the fans. If only this module stays hot, replace it.",
    .word = word_hot_modules,
    .groups = {by_hot_switch},
    .stands_alone = true,
    .needs = Needs::modules,
};

constexpr Rule hot_chip_rule{
    .name = "hot_chip",
    .kind = FindingKind::environment,
    .fires = "With --phy: the chip of a switch or an adapter is hotter than its own warning limit.",
    .matters = "It shuts down if it gets much hotter.",
    .advice = "Check the fans, the direction of the airflow and the temperature at the inlet.",
    .word =
        [](const Finding& finding) {
          return Sentences{fmt::format("The chip is {}.", degrees_text(finding.measured("celsius")))};
        },
    .needs = Needs::chassis,
};

struct Fans {
  std::vector<std::string> stopped;
  size_t count = 0;
};

Sentences word_fans(const Finding& finding) {
  const auto& [stopped, count] = finding.detail_as<Fans>();
  if (stopped.size() == count)
    return {"No fan turns, or the switch does not measure them.", "Nothing, unless the switch is hot."};
  return {fmt::format("{} of its {} fans {} stopped (tachometer {}).", stopped.size(), count,
                      stopped.size() == 1 ? "has" : "have", join(stopped, ", "))};
}

constexpr Rule fan_stopped_rule{
    .name = "fan_stopped",
    .kind = FindingKind::environment,
    .fires =
        "With --phy: a fan that a switch lists as in use does not turn. It is info if none does, since that "
        "switch probably does not measure them.",
    .matters = "The switch has lost its spare cooling.",
    .advice = "Look at the switch's fan lights, and replace the unit that has failed.",
    .word = word_fans,
    .needs = Needs::chassis,
};

Finding heat_finding(const Rule& rule, const Place& place, const Value& celsius, const Value& limit) {
  Finding finding = finding_at(rule, Severity::warning, place, {{"celsius", celsius, limit}});
  finding.weight = finding.measurements[0].real();
  return finding;
}

void judge_modules(const Facts& facts, NodeRef node, Findings& findings) {
  // The two ports of a twin module report the same temperature. It is reported at the one with a link.
  std::vector<PortRef> ports = node.ports();
  std::stable_partition(ports.begin(), ports.end(), [](PortRef port) { return !port->link_is_down(); });
  std::set<std::string> serials;
  for (const PortRef port : ports) {
    const auto& module = readings_of(facts.sweep, port).module;
    if (!facts.sweep.selected.contains(port) || !module || !module->highest_celsius ||
        module->celsius <= module->highest_celsius)
      continue;
    if (!module->serial.empty() && !serials.insert(module->serial).second) continue;
    findings.push_back(
        heat_finding(hot_module_rule, facts.place(port), module->celsius, module->highest_celsius));
    add_cable_remarks(findings.back(), facts, CableFault::in_module);
  }
}

void judge_chassis(const Place& node, const NodeReadings& readings, Findings& findings) {
  if (readings.highest_celsius && readings.celsius > readings.highest_celsius)
    findings.push_back(heat_finding(hot_chip_rule, node, readings.celsius, readings.highest_celsius));
  Finding finding(fan_stopped_rule, Severity::warning, {node});
  Fans fans{.count = readings.fan_rpm.size()};
  for (const auto& [fan, rpm] : readings.fan_rpm) {
    if (rpm != 0) continue;
    finding.measure(node, fmt::format("rpm_fan_{}", fan), rpm);
    fans.stopped.push_back(std::to_string(fan));
  }
  if (fans.stopped.empty()) return;
  if (fans.stopped.size() == fans.count) finding.severity = Severity::info;
  finding.measure(node, "fans", fans.count).detail = fans;
  findings.push_back(std::move(finding));
}

Findings find_cooling_faults(const Facts& facts) {
  if (!facts.sweep.physical) return {};
  Findings findings;
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    judge_modules(facts, node, findings);
    if (facts.is_selected_whole(node))
      judge_chassis(facts.place(node), readings_of(facts.sweep, node), findings);
  }
  return findings;
}

}  // namespace

const FabricFamily cooling_family{{&hot_module_rule, &hot_chip_rule, &fan_stopped_rule}, find_cooling_faults};

}  // namespace rdmakit
