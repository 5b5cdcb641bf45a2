#include "report/fabric/wording.hpp"

#include <set>

#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "report/fabric/naming.hpp"

namespace rdmakit {
namespace {

/// A name that was asked for and not found is taken for a host's, unless it is a port's or a GUID.
std::optional<std::string> host_at(const FabricEnd& end) {
  if (end.node) return host_of(*end.node);
  const std::string& name = end.gap->name;
  if (end.gap->kind != GapKind::not_found || name.starts_with("0x") || name.find('/') != std::string::npos)
    return std::nullopt;
  return name.substr(0, name.find_first_of(". "));
}

std::vector<std::string> hosts_in(const FabricFinding& finding) {
  std::vector<std::string> hosts;
  const auto add = [&](const FabricEnds& ends) {
    for (const FabricEnd& end : ends) {
      if (auto host = host_at(end)) hosts.push_back(std::move(*host));
    }
  };
  add(finding.ends);
  for (const FabricEnds& member : finding.members) add(member);
  std::sort(hosts.begin(), hosts.end(), natural_less);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

}  // namespace

uint64_t whole_measure(const FabricFinding& finding, std::string_view name) {
  return static_cast<uint64_t>(finding.measured(name).number().value_or(0));
}

std::vector<WordedFinding> word_findings(const FabricCheck& check, const FabricFindings& findings,
                                         Detail detail) {
  const Sweep& sweep = check.sweep;
  const PanelNames names(check);
  const EndWording word_end;
  std::vector<WordedFinding> worded;
  std::set<std::string> told;
  worded.reserve(findings.size());
  for (const FabricFinding& finding : findings) {
    WordedFinding& added = worded.emplace_back(with_worded_ends(finding, word_end, detail));
    added.hosts = hosts_in(finding);
    auto sentences = word_counter_finding(finding, added.hosts);
    if (!sentences) sentences = word_manager_finding(finding);
    if (!sentences) sentences = word_traffic_finding(finding);
    if (!sentences) sentences = word_physical_finding(sweep, finding);
    if (!sentences) sentences = word_bring_up_finding(finding, added.hosts, names);
    if (!sentences) sentences = word_cabling_finding(sweep, finding, added.hosts);
    auto [evidence, advice] = sentences.value_or(Sentences{std::string(finding.rule->fires)});
    added.evidence = std::move(evidence);
    // Prose puts the findings of one cable into one paragraph, which needs each detail once.
    for (const std::string& details : {cable_details_text(finding), serials_text(finding)}) {
      if (!details.empty() &&
          (detail == Detail::full || told.insert(place_text(added.ends) + details).second))
        added.evidence += details;
    }
    added.advice = advice.empty() ? std::string(finding.rule->advice) : std::move(advice);
  }
  return worded;
}

}  // namespace rdmakit
