#pragma once

#include <optional>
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
  /// When its file was last changed. It is for a run that keeps nothing, and so cannot know when it first
  /// read it.
  std::optional<WallTime> saved;
};

}  // namespace rdmakit
