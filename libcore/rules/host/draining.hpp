#pragma once

#include "check/finding.hpp"

// When the findings of a host's rules are a reason to keep jobs off it.
namespace rdmakit {

inline bool is_critical(const Finding& finding) {
  return finding.severity == Severity::critical;
}

/// A drained host carries no traffic that could close its fault, so a few stray errors must not drain it.
inline bool is_more_than_stray(const Finding& finding) {
  constexpr double stray_errors = 10;
  return is_critical(finding) || finding.weight >= stray_errors;
}

}  // namespace rdmakit
