#pragma once

#include "check/family.hpp"
#include "rules/triage/lead.hpp"

namespace rdmakit {

using TriageFamily = Family<TriageFacts>;

extern const TriageFamily recorded_faults_family;
extern const TriageFamily other_checks_family;
extern const TriageFamily logged_faults_family;
extern const TriageFamily endings_family;
extern const TriageFamily timeouts_family;
extern const TriageFamily failed_calls_family;
extern const TriageFamily odd_setups_family;

}  // namespace rdmakit
