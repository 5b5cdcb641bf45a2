#include "base/text.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

std::string managers_text(const SubnetManagers& managers) {
  std::vector<std::string> texts;
  for (const SubnetManager& manager : managers) texts.push_back(manager_text(manager));
  return join(texts, " and ");
}

/// What the finding's members are waiting for.
std::string effects_of_manager(const FabricFinding& finding) {
  const auto strays =
      static_cast<uint64_t>(std::count_if(finding.measurements.begin(), finding.measurements.end(),
                                          [](const auto& each) { return each.name == "sm_lid"; }));
  std::string text;
  if (const uint64_t waiting = finding.members.size() - std::min(strays, finding.members.size()); waiting > 0)
    text += fmt::format(" Links and switches that wait to be activated: {}.", with_commas(waiting));
  if (strays > 0) text += fmt::format(" Ports that still follow another master: {}.", with_commas(strays));
  return text;
}

Sentences word_missing_master(const FabricFinding& finding) {
  if (finding.sign == Sign::out_of_reach) {
    return {
        fmt::format(
            "No master answers. Ports follow LID {}, which may be among the nodes that cannot be reached.",
            whole_measure(finding, "lid")),
        "Look at that node first. Start another manager only once you know that this one is gone."};
  }
  if (!finding.managers.empty()) {
    const SubnetManager& next = finding.managers[0];
    return {fmt::format("No subnet manager is master. The one on {} is {}.", manager_text(next),
                        next.state == ManagerState::standby ? "on standby" : "still discovering the fabric"),
            "Run again in a minute, by when it should have taken over. If not, look in its log."};
  }
  const std::string former =
      finding.related.empty() ? "" : " The last was on " + end_text(finding.related[0]) + ".";
  return {"No subnet manager is running." + former};
}

Sentences word_failover(const FabricFinding& finding) {
  const SubnetManager& former = finding.managers[1];
  return {fmt::format("The master is now on {}. It was on {}{}.", manager_text(finding.managers[0]),
                      manager_text(former), former.state ? "" : ", which does not answer")};
}

}  // namespace

std::string manager_text(const SubnetManager& manager) {
  std::vector<std::string> details;
  if (manager.lid) details.push_back(fmt::format("LID {}", *manager.lid));
  if (manager.priority) details.push_back(fmt::format("priority {}", *manager.priority));
  const std::string name = manager.name.empty() ? guid_text(manager.guid) : manager.name;
  return details.empty() ? name : fmt::format("{} ({})", name, join(details, ", "));
}

std::optional<Sentences> word_manager_finding(const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.rule->kind != FindingKind::subnet_manager) return std::nullopt;
  if (finding.is(other_master)) {
    const size_t count = std::max<size_t>(finding.members.size(), 1);
    return Sentences{fmt::format("The master is on {}, but {} {} LID {} as the master's address.",
                                 manager_text(finding.managers[0]),
                                 count == 1 ? "this port" : counted(count, "port"),
                                 count == 1 ? "has" : "have", whole_measure(finding, "sm_lid"))};
  }
  Sentences sentences = finding.is(no_manager)         ? word_missing_master(finding)
                        : finding.is(manager_failover) ? word_failover(finding)
                        : finding.is(two_masters)
                            ? Sentences{fmt::format("The subnet managers on {} each claim to be master.",
                                                    managers_text(finding.managers))}
                            : Sentences{fmt::format("The subnet manager on {} does not answer.",
                                                    managers_text(finding.managers))};
  sentences.evidence += effects_of_manager(finding);
  return sentences;
}

}  // namespace rdmakit
