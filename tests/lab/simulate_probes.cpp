// simulate_probes TRIALS NOISE: scores the probe's verdicts on 1,024 simulated hosts with 8 rails, as JSON.
#include <fmt/format.h>

#include <span>
#include <string>

#include "unit/support/probe_trials.hpp"

int main(int argc, char** argv) try {
  using namespace rdmakit::testing;
  const std::span arguments(argv, static_cast<size_t>(argc));
  if (arguments.size() != 3) return 2;
  TrialScore score;
  for (uint64_t seed = 0; seed < std::stoul(arguments[1]); ++seed)
    run_trial({.hosts = 1024,
               .rails = 8,
               .hosts_per_leaf = 32,
               .racks_per_pod = 8,
               .spines_per_pod = 32,
               .cores_per_spine = 64},
              std::stod(arguments[2]), seed, score);
  for (const std::string& mistake : score.mistakes) fmt::print(stderr, "{}\n", mistake);
  fmt::print(R"({{"faults": {}, "named": {}, "exact": {}, "findings": {}, "right": {}, "seconds": {}}})",
             score.faults, score.named, score.named_exactly, score.findings, score.right_findings,
             score.slowest_verdict);
  return 0;
} catch (const std::exception&) {
  return 2;
}
