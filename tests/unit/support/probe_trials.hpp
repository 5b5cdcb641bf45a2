#pragma once

#include "unit/support/simulated_clos.hpp"

namespace rdmakit::testing {

struct TrialScore {
  size_t faults = 0;
  size_t named = 0;
  size_t named_exactly = 0;
  size_t findings = 0;  ///< Above info.
  size_t right_findings = 0;
  double slowest_verdict = 0;  ///< In seconds.
  std::vector<std::string> mistakes;
};

/// Plants one to five cables that lose from 1% to 50% in one direction or both, beside that much noise.
void run_trial(SimulatedClos::Shape shape, double noise, uint64_t seed, TrialScore& score);

}  // namespace rdmakit::testing
