#include "unit/support/findings.hpp"

namespace rdmakit::testing {

Findings findings_of(const FabricEvidence& evidence) {
  return check_fabric(evidence).findings;
}

Findings of_rule(const FabricEvidence& evidence, std::string_view rule) {
  Findings findings = findings_of(evidence);
  std::erase_if(findings, [rule](const Finding& finding) { return finding.rule->name != rule; });
  return findings;
}

Lines serious(const Findings& findings) {
  Lines lines;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::info) continue;
    const Place end = finding.ends.empty() ? Place({.name = "-"}) : finding.ends[0];
    lines.push_back(fmt::format("{} {} {}{}", to_string(finding.severity), finding.rule->name, end.name(),
                                end.port() ? fmt::format("/{}", end.port().value_or(0)) : ""));
  }
  std::ranges::sort(lines);
  return lines;
}

Lines serious(const FabricEvidence& evidence) {
  return serious(findings_of(evidence));
}

Lines digest(const FabricEvidence& evidence) {
  Lines lines;
  for (const Finding& finding : findings_of(evidence))
    lines.push_back(fmt::format("{} {} {}", to_string(finding.severity), to_string(finding.rule->kind),
                                finding.ends.empty() ? "-" : finding.ends[0].text()));
  return lines;
}

std::string first_evidence(const FabricEvidence& evidence) {
  return check_fabric(evidence).findings.at(0).sentences().evidence;
}

}  // namespace rdmakit::testing
