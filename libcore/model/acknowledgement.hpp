#pragma once

#include <string>
#include <vector>

#include "base/clock.hpp"

namespace rdmakit {

/// An operator's word that some faults are known, and need not page anybody for now.
struct Acknowledgement {
  std::string selection;           ///< As it was written.
  std::vector<std::string> names;  ///< The same, expanded.
  WallTime expiry;
  std::string reason;
  std::string origin;  ///< "FILE:LINE", for messages.
};

}  // namespace rdmakit
