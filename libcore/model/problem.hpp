#pragma once

#include <string>
#include <vector>

#include "base/value.hpp"

namespace rdmakit {

/// A part of the system that did not answer. Any problem makes a run incomplete.
struct Problem {
  std::string error;  ///< A sentence that stands alone: it names the place too.
  NamedValues where;  ///< The place for programs, such as device and port.

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

}  // namespace rdmakit
