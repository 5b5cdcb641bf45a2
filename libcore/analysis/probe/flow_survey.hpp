#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "model/probe/probe.hpp"

namespace rdmakit {

/// What the first pass shows of all flows: which rails are apart, and which flows are suspect.
class FlowSurvey {
 public:
  explicit FlowSurvey(const ProbeRun& run);

  /// Pairs of rails between which nearly nothing arrived, although each works by itself.
  const std::set<std::pair<size_t, size_t>>& rails_apart() const { return rails_apart_; }
  /// False for one that has no result, or runs between rails that are apart.
  bool counts(const ProbeFlow& flow) const;

  /// By the hosts' software clocks: the flow's way there, and the quickest way back.
  std::optional<double> round_trip(const ProbeFlow& flow, const FlowTally& tally) const;
  /// That of a quick flow over as many routers.
  std::optional<double> usual_round_trip(const ProbeFlow& flow) const;
  bool is_slow(const ProbeFlow& flow, const FlowTally& tally) const;

  /// The flows to test again: the suspects, and clean and near ones that tell what those have in common.
  std::vector<size_t> flows_to_retest() const;
  /// Of those: the ones that failed again, and clean ones from and to the same adapters.
  std::vector<size_t> flows_to_trace() const;

 private:
  struct Timing {
    int64_t delay_ns = 0;
    int64_t slack_ns = 0;
  };

  bool is_suspect(const ProbeFlow& flow, const FlowTally& tally) const {
    return tally.all_lost() > 0 || is_slow(flow, tally);
  }
  const Timing* quickest_way_back(const ProbeFlow& flow) const;
  void find_rails_apart();
  void find_usual_times();

  const ProbeRun& run_;
  std::set<std::pair<size_t, size_t>> rails_apart_;
  std::vector<std::unordered_map<uint32_t, Timing>> quickest_;  ///< From one rank to another.
  std::map<std::optional<uint8_t>, double> usual_;              ///< By the number of routers.
};

}  // namespace rdmakit
