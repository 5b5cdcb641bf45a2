#pragma once

#include <functional>
#include <string>

#include "base/input_file.hpp"

namespace rdmakit {

constexpr size_t most_fleet_hosts = 100'000;
constexpr size_t longest_snapshot = 8 * mebibyte;

/// What one host has sent, or something else that stood in its place.
struct SnapshotText {
  enum class Shape { whole, cut, other };

  Shape shape = Shape::whole;
  std::string label;  ///< The host or the rank that a parallel shell has put before it, if any.
  std::string text;
  size_t line = 0;
};

/// Finds the JSON objects in the output of a parallel shell. `srun --label` breaks a long line into pieces,
/// and mixes those of all hosts, so they are joined by their label. Throws UsageError past the limits.
void split_snapshots(const InputFile& file, const std::function<void(SnapshotText)>& take);

}  // namespace rdmakit
