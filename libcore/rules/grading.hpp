#pragma once

#include <optional>
#include <string>

#include "check/finding.hpp"

namespace rdmakit {

/// This many errors point to a fault, and not to normal ageing.
constexpr uint64_t many_errors = 100;

/// The amount that is judged: a counter's change since a baseline, or else its total.
struct Rise {
  uint64_t count = 0;
  bool is_total = false;
  std::optional<double> seconds;  ///< For a total, the most that its age can be.
};

/// Whether so few errors in that time are wear, and no fault.
bool is_a_trickle(const Rise& rise);
/// How bad a rise is when no threshold says otherwise. The host's check and the fabric's both go by it.
Severity grade_rise(const CounterInfo& counter, const Rise& rise);

/// For a host, whose checks may come a moment apart. One error then is no more than one in a minute.
Severity grade_between_checks(const CounterInfo& counter, const Measurement& rise);

FindingKind kind_of_rise(const CounterInfo& counter);

/// "SymbolErrorCounter +1,200", or for a total "SymbolErrorCounter 65,535 or more".
std::string count_text(const Measurement& rise);
/// The same with its rate, if that is known: "SymbolErrorCounter +1,200 (20/s)".
std::string count_and_rate_text(const Measurement& rise);

}  // namespace rdmakit
