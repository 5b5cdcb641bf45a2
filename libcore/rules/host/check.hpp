#pragma once

#include <functional>
#include <span>

#include "analysis/host/evidence.hpp"
#include "base/warn.hpp"
#include "check/finding.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules host_rules();

/// The faults of earlier checks, which this one moves on.
struct HostMemory {
  FaultBook* book = nullptr;
  /// Whether the check is about that device or port. Null if it is about the whole host.
  std::function<bool(const Place&)> selects;
  /// Another run keeps the book, so what only that one expects of the host is for it to close.
  bool is_shared = false;
  /// Faults stay acknowledged as the keeper has left them.
  bool keeps_acknowledgements = false;

  bool concerns(const Fault& fault) const;
};

/// Worst first. `warn` is told of the acknowledgements that are of no use.
Findings check_host(const HostEvidence& evidence, std::span<const Acknowledgement> known = {},
                    const Warn& warn = {}, const HostMemory& memory = {});

}  // namespace rdmakit
