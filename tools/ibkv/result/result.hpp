#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/host/error_rises.hpp"
#include "base/clock.hpp"
#include "ibkv/net.hpp"
#include "ibkv/result/tally.hpp"
#include "model/problem.hpp"
#include "verbs/route.hpp"

namespace rdmakit::kv {

enum class Phase { preload, warmup, measured };
std::string_view to_string(Phase phase);

struct Pass {
  Phase phase = Phase::measured;
  uint32_t value_size = 0;
  size_t number = 1;  ///< Among the passes of its phase and value size.
  Seconds time{0};
  Tally tally;
  bool complete = true;
  std::optional<bool> settled;  ///< Only for --repeat auto.

  /// Nothing if no reply came.
  std::optional<double> per_second(uint64_t count) const;
  std::optional<double> ops_per_second() const { return per_second(tally.ops()); }
  std::optional<double> hit_ratio() const;
};

/// The passes of one value size, or of a whole run, as if they were one.
Pass sum_of(std::span<const Pass> passes);
/// Whether the last three passes' throughputs lie within 5% of each other.
bool has_settled(std::span<const Pass> passes);

/// What a local port's error counters did during a run.
struct PortErrors {
  std::string device;
  unsigned port = 1;
  size_t watched = 0;  ///< Error counters that were read before and after, and could rise.
  std::vector<ErrorRise> risen;
  std::vector<std::string> saturated;  ///< Stuck at their largest value, so they could not rise.
};

struct BenchResult {
  std::vector<Pass> preparation;  ///< Preload and warm-up.
  std::vector<Pass> passes;
  std::optional<RdmaPath> path;
  std::optional<PortErrors> port_errors;
  Problems problems;
  std::vector<std::string> notes;
  bool connection_failed = false;

  /// Every phase together: corruption during a preload is corruption all the same.
  Tally total() const;
};

}  // namespace rdmakit::kv
