#pragma once

#include <span>

#include "analysis/host/evidence.hpp"
#include "base/warn.hpp"
#include "check/finding.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules host_rules();

/// Worst first. `warn` is told of the acknowledgements that are of no use.
Findings check_host(const HostEvidence& evidence, std::span<const Acknowledgement> known = {},
                    const Warn& warn = {});

}  // namespace rdmakit
