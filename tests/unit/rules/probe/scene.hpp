#pragma once

#include <functional>

#include "analysis/probe/load.hpp"
#include "rules/probe/check.hpp"
#include "rules/probe/families.hpp"
#include "unit/rules/rule_case.hpp"
#include "unit/support/simulated_clos.hpp"

namespace rdmakit::testing {

/// Sixteen hosts with two rails on a slightly noisy network. It is probed when it is checked.
struct ProbeScene : SimulatedClos {
  explicit ProbeScene(Shape shape = {}, uint64_t seed = 1) : SimulatedClos(shape, seed) { add_noise(5e-5); }

  /// With the rate that each transfer reaches.
  void load(const std::function<double(const Transfer&)>& gbps_of) {
    probe();
    const auto play = [&](const std::vector<LoadRound>& rounds) {
      for (const LoadRound& round : rounds) {
        for (Transfer each : round) {
          each.seconds = 1;
          each.bytes = static_cast<uint64_t>(gbps_of(each) * 1e9 / 8);
          run.transfers.push_back(each);
        }
      }
    };
    play(plan_load(run, {}));
    play(plan_load_retest(run, 0));
    play(plan_load_retest(run, 1));
  }
  Findings check() {
    if (run.flows.empty()) probe();
    return check_probe(ProbeFacts(run));
  }
};

}  // namespace rdmakit::testing
