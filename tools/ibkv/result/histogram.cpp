#include "ibkv/result/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rdmakit::kv {
namespace {

constexpr unsigned precision_bits = 7;
constexpr uint64_t buckets_per_doubling = uint64_t{1} << precision_bits;
/// Over an hour, which no timeout allows.
constexpr uint64_t longest_duration = (uint64_t{1} << 42) - 1;

constexpr size_t bucket_of(uint64_t nanoseconds) {
  const auto shift = static_cast<unsigned>(std::bit_width(nanoseconds >> (precision_bits + 1)));
  return shift * buckets_per_doubling + (nanoseconds >> shift);
}

constexpr uint64_t top_of(size_t bucket) {
  const uint64_t shift = std::max<uint64_t>(bucket / buckets_per_doubling, 1) - 1;
  return ((bucket - shift * buckets_per_doubling + 1) << shift) - 1;
}

}  // namespace

Histogram::Histogram() : buckets_(bucket_of(longest_duration) + 1) {}

void Histogram::record(std::chrono::nanoseconds duration) {
  const uint64_t nanoseconds = std::min(static_cast<uint64_t>(duration.count()), longest_duration);
  ++buckets_[bucket_of(nanoseconds)];
  ++count_;
  longest_ = std::max(longest_, nanoseconds);
}

Histogram& Histogram::operator+=(const Histogram& other) {
  for (size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
  count_ += other.count_;
  longest_ = std::max(longest_, other.longest_);
  return *this;
}

std::optional<std::chrono::nanoseconds> Histogram::quantile(double fraction) const {
  if (count_ == 0) return std::nullopt;
  const auto rank = static_cast<uint64_t>(std::ceil(fraction * static_cast<double>(count_)));
  size_t bucket = 0;
  for (uint64_t seen = buckets_[0]; seen < std::clamp<uint64_t>(rank, 1, count_);) seen += buckets_[++bucket];
  return std::chrono::nanoseconds(std::min(top_of(bucket), longest_));
}

}  // namespace rdmakit::kv
