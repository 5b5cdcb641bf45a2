#pragma once

#include <string>
#include <vector>

#include "model/delta.hpp"
#include "model/host/counter.hpp"

namespace rdmakit {

struct ErrorRise {
  std::string name;
  const CounterInfo* info =
      nullptr;  ///< Never null. is_fault(info->symptom) tells faults from lesser errors.
  Change change;
};

/// The error counters that rose between two readings of one port or device.
/// A counter that either reading lacks says nothing.
std::vector<ErrorRise> error_rises(const Delta<CounterName>& delta, std::string_view driver = {});

/// "symbol_error +3", or "symbol_error +3 or more" after a clear or at saturation.
std::string to_string(const ErrorRise& rise);

}  // namespace rdmakit
