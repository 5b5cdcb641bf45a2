#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace rdmakit::kv {

/// Counts durations in buckets that are under 1% wide. Recording allocates nothing.
class Histogram {
 public:
  Histogram();

  void record(std::chrono::nanoseconds duration);
  Histogram& operator+=(const Histogram& other);
  /// A duration that `fraction` of those recorded do not pass; for 1, exactly the longest.
  /// Nothing if none were recorded.
  std::optional<std::chrono::nanoseconds> quantile(double fraction) const;

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
  uint64_t longest_ = 0;
};

}  // namespace rdmakit::kv
