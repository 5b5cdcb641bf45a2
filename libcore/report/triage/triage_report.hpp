#pragma once

#include "report/report.hpp"
#include "rules/triage/check.hpp"

// These refer to their arguments.
namespace rdmakit {

constexpr const char* triage_prefix = "rdma_triage";

std::vector<ColumnSpec> triage_columns();
Report triage_report(const TriageFacts& facts, const TriageVerdict& verdict, bool verbose);
/// Only the hostlist of those to drain.
Report drain_report(const TriageFacts& facts, const TriageVerdict& verdict);

}  // namespace rdmakit
