#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/finding.hpp"
#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

struct FabricCheck {
  const Sweep& fabric;
  /// Counters are judged by their change since this. Without it, their totals are.
  const Sweep* baseline = nullptr;
  /// The cabling that there should be; the baseline's if null.
  const Sweep* expected = nullptr;
  Thresholds thresholds;

  const Sweep* expected_cabling() const {
    return expected != nullptr || baseline == nullptr ? expected : baseline;
  }
};

/// Everything that is wrong, worst first.
std::vector<Finding> check_fabric(const FabricCheck& check);

/// What the rules below have found so far.
struct Verdict {
  std::vector<Finding> findings;
  /// Ports that lost their far end. Whatever else they show is an effect of that, and is not reported.
  std::set<PortRef> explained;
  /// Those of them whose finding is about that one cable, and its place in `findings`.
  std::map<PortRef, size_t> cable_findings;
  /// Routes may still lead into a lost switch, or a lost cable between switches.
  bool routes_are_suspect = false;
};

/// missing, miscabled, and the unreachable nodes that the expected cabling can name.
void judge_cabling(const FabricCheck& check, Verdict& verdict);
/// unreachable, and duplicate GUIDs and LIDs.
void judge_gaps(const FabricCheck& check, Verdict& verdict);
/// degraded, and links stuck in Init.
void judge_links(const FabricCheck& check, Verdict& verdict);
/// physical, flap, discard, config, congestion and saturated.
void judge_counters(const FabricCheck& check, Verdict& verdict);

}  // namespace rdmakit
