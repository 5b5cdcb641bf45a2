#pragma once

#include "ibkv/bench/settings.hpp"
#include "ibkv/result/result.hpp"

namespace rdmakit::kv {

/// Throws Error if the run cannot start. One that a signal or a failed connection cuts short returns what it
/// has, with a problem.
BenchResult run_bench(const BenchSettings& settings);

}  // namespace rdmakit::kv
