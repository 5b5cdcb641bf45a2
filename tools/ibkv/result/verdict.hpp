#pragma once

#include "ibkv/result/result.hpp"

namespace rdmakit::kv {

/// What a run must meet, beyond having no corruption and no errors.
struct Standards {
  std::optional<double> least_ops_per_second;
  bool quiet_counters = false;
};

/// A sentence for each way in which the run failed.
std::vector<std::string> failures_of(const BenchResult& result, const Standards& standards);

}  // namespace rdmakit::kv
