#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace rdmakit {

enum class Severity { info, warning, critical };

/// Within a severity, findings are listed in this order: causes before their effects.
enum class FindingKind {
  unreachable,
  missing,
  physical,
  flap,
  miscabled,
  degraded,
  config,
  discard,
  saturated,
  congestion,
};

std::string_view to_string(Severity severity);
std::string_view to_string(FindingKind kind);

/// A place that a finding is about: one end of a cable, a node, or a local port.
struct FindingEnd {
  std::string label;   ///< For people: "leaf003 port 2", "mlx5_0/1".
  NamedValues fields;  ///< For programs: guid, port and name, or device and port.
};

struct Finding {
  FindingKind kind = FindingKind::physical;
  Severity severity = Severity::info;
  std::vector<FindingEnd> ends;
  std::string evidence;
  std::string advice;
  double weight = 0;  ///< Ranks findings of one severity and kind; more is worse.
};

/// Worst first. Ties keep their order.
void rank_findings(std::vector<Finding>& findings);

}  // namespace rdmakit
