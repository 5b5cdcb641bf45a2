#pragma once

#include <string>
#include <vector>

#include "rules/fabric/check.hpp"

namespace rdmakit::testing {

using Lines = std::vector<std::string>;

/// Only a finding's data may be looked at, since the facts that its sentences need are gone.
Findings findings_of(const FabricEvidence& evidence);
/// Those of one rule, of any severity.
Findings of_rule(const FabricEvidence& evidence, std::string_view rule);
/// "severity rule place" for each finding above info, sorted. A place is its first end: "leaf0/3".
Lines serious(const Findings& findings);
Lines serious(const FabricEvidence& evidence);
/// "severity kind first-end" for each finding, worst first.
Lines digest(const FabricEvidence& evidence);
/// The evidence of the worst.
std::string first_evidence(const FabricEvidence& evidence);

}  // namespace rdmakit::testing
