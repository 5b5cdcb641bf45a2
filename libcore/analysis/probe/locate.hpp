#pragma once

#include <vector>

#include "analysis/probe/path_parts.hpp"

namespace rdmakit {

/// How one path fared when it was tested again.
struct PathOutcome {
  double tried = 0;
  double failed = 0;
  double background = 0;   ///< The share that fails on a sound path.
  bool was_clean = false;  ///< In the first pass.
};

/// A part that explains the failures of some paths.
struct Culprit {
  std::vector<PartId> parts;  ///< The likeliest first. The others cannot be told from it.
  std::vector<size_t> paths;
};

struct Location {
  std::vector<Culprit> culprits;
  std::vector<size_t> unexplained;  ///< Paths that failed twice. Empty if the background accounts for them.
};

/// Whether the failures are several times the expected number, and chance would hardly give so many in any of
/// that many places.
bool is_beyond_chance(double failed, double expected, size_t places);

/// Finds the fewest parts that explain the failures, and lie on no clean path. There is an outcome for each
/// path.
Location locate(const PathParts& map, const std::vector<PathOutcome>& outcomes);

}  // namespace rdmakit
