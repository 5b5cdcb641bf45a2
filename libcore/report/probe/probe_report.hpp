#pragma once

#include "analysis/probe/facts.hpp"
#include "check/finding.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr const char* probe_prefix = "rdma_probe";

/// It refers to the facts and the findings. Its JSON is a stored format.
Report probe_report(const ProbeFacts& facts, const Findings& findings, bool verbose);

}  // namespace rdmakit
