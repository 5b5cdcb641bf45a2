#include <set>

#include "analysis/fabric/facts.hpp"
#include "model/fabric/physical.hpp"

namespace rdmakit {
namespace {

void judge_module_heat(const Sweep& sweep, NodeRef node, FabricFindings& findings) {
  // The two ports of a twin module report the same temperature. It is reported at the one with a link.
  std::vector<PortRef> ports = node.ports();
  std::stable_partition(ports.begin(), ports.end(), [](PortRef port) { return !port->link_is_down(); });
  std::set<std::string> serials;
  for (const PortRef port : ports) {
    const auto& module = readings_of(sweep, port).module;
    if (!sweep.selected.contains(port) || !module || !module->highest_celsius ||
        module->celsius <= module->highest_celsius)
      continue;
    if (!module->serial.empty() && !serials.insert(module->serial).second) continue;
    FabricFinding& finding =
        findings.emplace_back(FabricRule::hot_module, Severity::warning, FabricEnds{port});
    finding.measure(port, "celsius", module->celsius, module->highest_celsius);
    finding.weight = module->celsius.value_or(0);
  }
}

void judge_chassis(NodeRef node, const NodeReadings& readings, FabricFindings& findings) {
  if (readings.highest_celsius && readings.celsius > readings.highest_celsius) {
    FabricFinding& finding = findings.emplace_back(FabricRule::hot_chip, Severity::warning, FabricEnds{node});
    finding.measure(node, "celsius", readings.celsius, readings.highest_celsius);
    finding.weight = readings.celsius.value_or(0);
  }
  FabricFinding fans(FabricRule::fan_stopped, Severity::warning, {node});
  for (const auto& [fan, rpm] : readings.fan_rpm) {
    if (rpm == 0) fans.measure(node, fmt::format("rpm_fan_{}", fan), rpm);
  }
  if (fans.measurements.empty()) return;
  if (fans.measurements.size() == readings.fan_rpm.size()) fans.severity = Severity::info;
  findings.push_back(std::move(fans.measure(node, "fans", readings.fan_rpm.size())));
}

/// How many nodes run each version, by PSID.
using FirmwareCensus = std::map<std::string, std::map<FirmwareVersion, size_t>>;

void judge_firmware(NodeRef node, const NodeReadings& readings, const FirmwareCensus& census,
                    FabricFindings& findings) {
  if (!readings.firmware || readings.psid.empty()) return;
  // Of two that are as common, the newer one is probably meant.
  std::pair<size_t, FirmwareVersion> usual;
  size_t all = 0;
  for (const auto& [version, count] : census.at(readings.psid)) {
    usual = std::max(usual, {count, version});
    all += count;
  }
  if (*readings.firmware == usual.second) return;
  const bool is_left_behind =
      node->is_switch() && *readings.firmware < usual.second && 4 * usual.first >= 3 * all;
  findings
      .emplace_back(FabricRule::odd_firmware, is_left_behind ? Severity::warning : Severity::info,
                    FabricEnds{node})
      .measure(node, "firmware", readings.firmware->text(), usual.second.text())
      .measure(node, "psid", readings.psid)
      .measure(node, "nodes_with_usual_firmware", usual.first);
}

}  // namespace

FabricFindings find_chassis_faults(const Facts& facts) {
  const Sweep& sweep = facts.sweep;
  if (!sweep.physical) return {};
  FirmwareCensus census;
  for (const auto& [id, readings] : sweep.physical->nodes) {
    if (readings.firmware) ++census[readings.psid][*readings.firmware];
  }
  FabricFindings findings;
  for (const NodeRef node : sweep.topology->nodes()) {
    judge_module_heat(sweep, node, findings);
    // A switch that is only the far end of a selected host's cable is not what was asked about.
    if (!std::ranges::all_of(node.ports(), [&](PortRef port) { return sweep.selected.contains(port); }))
      continue;
    judge_chassis(node, readings_of(sweep, node), findings);
    judge_firmware(node, readings_of(sweep, node), census, findings);
  }
  return findings;
}

}  // namespace rdmakit
