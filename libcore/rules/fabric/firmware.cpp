#include <map>

#include "analysis/consensus.hpp"
#include "analysis/share.hpp"
#include "model/fabric/physical.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {

// Nodes whose firmware is not that of their kind.
namespace {

Sentences word_firmware(const Finding& finding) {
  constexpr size_t most_named = 3;
  const Measurement& firmware = finding.measured("firmware");
  const Places nodes = finding.first_ends_of_members();
  const uint64_t usual = finding.measured("nodes_with_usual_firmware").count();
  return {fmt::format("{} firmware {}, while {} with the PSID {} {} {}{}.",
                      nodes.empty() ? "It runs" : counted(nodes.size(), "node") + " run",
                      firmware.value.text(), counted(usual, "other"), finding.measured("psid").value.text(),
                      usual == 1 ? "runs" : "run", firmware.limit.text(),
                      nodes.empty() ? "" : ": " + some_places(nodes, most_named))};
}

std::optional<Group> by_version(const Finding& finding) {
  return Group{finding.measured("firmware").value.text() + " " + finding.measured("psid").value.text()};
}

constexpr Rule odd_firmware_rule{
    .name = "odd_firmware",
    .kind = FindingKind::config,
    .fires =
        "With --phy: a node's firmware is not the most common one among nodes with the same board type "
        "(PSID). It is a warning for a switch whose firmware is older than that of three quarters of them, "
        "and otherwise info.",
    .method =
        "Firmware is compared only among the nodes that were read. It, heat and fans are checked on the "
        "nodes that you select, and not on the switch at the far end of a selected host.",
    .matters =
        "It was probably left out of an upgrade, or is a spare, and may have faults that the others no "
        "longer have.",
    .advice = "Bring it to the same firmware at the next maintenance.",
    .word = word_firmware,
    .groups = {by_version},
    .needs = Needs::chassis,
};

Findings find_odd_firmware(const Facts& facts) {
  constexpr Share were_upgraded{3, 4};
  if (!facts.sweep.physical) return {};
  std::map<std::string, Consensus<FirmwareVersion>> by_psid;
  for (const auto& [id, readings] : facts.sweep.physical->nodes)
    by_psid[readings.psid].add(readings.firmware);
  Findings findings;
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    const NodeReadings& readings = readings_of(facts.sweep, node);
    if (!readings.firmware || readings.psid.empty() || !facts.is_selected_whole(node)) continue;
    const Consensus<FirmwareVersion>& versions = by_psid.at(readings.psid);
    if (*readings.firmware == versions.usual()) continue;
    const bool is_left_behind = node->is_switch() && *readings.firmware < versions.usual() &&
                                were_upgraded.is_reached(versions.agreeing(), versions.size());
    findings.push_back(finding_at(odd_firmware_rule, is_left_behind ? Severity::warning : Severity::info,
                                  facts.place(node),
                                  {{"firmware", readings.firmware->text(), versions.usual().text()},
                                   {"psid", readings.psid},
                                   {"nodes_with_usual_firmware", versions.agreeing()}}));
  }
  return findings;
}

}  // namespace

const FabricFamily firmware_family{{&odd_firmware_rule}, find_odd_firmware};

}  // namespace rdmakit
