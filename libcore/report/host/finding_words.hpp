#pragma once

#include <string>

#include "analysis/host/rules.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

/// Gives a finding its sentences. `host` is the host's short name, or empty if that is unknown.
WordedFinding word_host_finding(const HostFinding& finding, const std::string& host);

}  // namespace rdmakit
