#pragma once

#include <chrono>
#include <vector>

#include "model/probe/probe.hpp"

// Who sends what to whom. None of it grows with the cluster.
namespace rdmakit {

struct ProbeLimits {
  /// Of one adapter, along its rail. Even if it is alone on its leaf, they miss one given path of 16 only
  /// once in 60 runs.
  static constexpr size_t flows = 64;
  static constexpr size_t flows_across_rails = 4;
  static constexpr unsigned probes_per_second = 1000;
  /// So that all who suspect one adapter do not flood it.
  static constexpr unsigned probes_per_flow_and_second = 100;
  static constexpr std::chrono::seconds first_pass{7};
  static constexpr std::chrono::seconds second_pass{3};
};

/// Gives each adapter its rail, and an obstacle if it is alone on its kind of network.
void assign_rails(ProbeRun& run);
/// The adapters that take part, for each rail and network, in the order of their ranks.
std::vector<std::vector<AdapterId>> rail_members(const ProbeRun& run);

/// Fills in the flows, and the rails that are separate. The same seed gives the same flows.
void plan_flows(ProbeRun& run, uint64_t seed);

}  // namespace rdmakit
