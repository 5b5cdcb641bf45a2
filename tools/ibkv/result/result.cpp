#include "ibkv/result/result.hpp"

#include <algorithm>

namespace rdmakit::kv {

std::string_view to_string(Phase phase) {
  constexpr std::array<std::string_view, 3> names{"preload", "warmup", "measured"};
  return names.at(static_cast<size_t>(phase));
}

std::optional<double> Pass::per_second(uint64_t count) const {
  if (time.count() <= 0) return std::nullopt;
  return static_cast<double>(count) / time.count();
}

std::optional<double> Pass::hit_ratio() const {
  if (tally.hits + tally.misses == 0) return std::nullopt;
  return static_cast<double>(tally.hits) / static_cast<double>(tally.hits + tally.misses);
}

Pass sum_of(std::span<const Pass> passes) {
  Pass sum;
  for (const Pass& pass : passes) {
    sum.value_size = pass.value_size;
    sum.time += pass.time;
    sum.tally += pass.tally;
  }
  return sum;
}

bool has_settled(std::span<const Pass> passes) {
  constexpr double tolerance = 0.05;
  std::array<double, 3> rates{};
  if (passes.size() < rates.size()) return false;
  std::transform(passes.end() - rates.size(), passes.end(), rates.begin(),
                 [](const Pass& pass) { return pass.ops_per_second().value_or(0); });
  const auto [slowest, fastest] = std::minmax_element(rates.begin(), rates.end());
  return *slowest > *fastest * (1 - tolerance);
}

Tally BenchResult::total() const {
  Tally sum = sum_of(preparation).tally;
  return sum += sum_of(passes).tally;
}

}  // namespace rdmakit::kv
