#pragma once

#include "cli/option.hpp"
#include "ibkv/bench/settings.hpp"

namespace rdmakit::kv {

/// What `bench` was told. Some options' defaults depend on others, so they are settled in settings().
class BenchOptions {
 public:
  /// The result sets this object's members.
  Options declare();
  /// Reads the trace, if there is one. Throws UsageError for options that contradict each other.
  BenchSettings settings(const Warn& warn) const;

 private:
  Options connection_options();
  Options workload_options();
  Options pass_options();
  void settle_keys(BenchSettings& settings, const Warn& warn) const;
  void settle_limit(BenchSettings& settings) const;

  BenchSettings settings_;
  std::string server_;
  std::vector<uint32_t> value_sizes_;
  std::optional<uint64_t> keys_;
  std::optional<Distribution> distribution_;
  std::optional<double> skew_;
  std::string trace_path_;
  std::optional<uint64_t> ops_;
};

}  // namespace rdmakit::kv
