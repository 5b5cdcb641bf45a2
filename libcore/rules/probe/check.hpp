#pragma once

#include "analysis/probe/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules probe_rules();

/// Worst first.
Findings check_probe(const ProbeFacts& facts);

}  // namespace rdmakit
