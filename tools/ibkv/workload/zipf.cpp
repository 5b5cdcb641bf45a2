#include "ibkv/workload/zipf.hpp"

#include <algorithm>
#include <cmath>

namespace rdmakit::kv {

Zipf::Zipf(uint64_t count, double skew)
    : count_(static_cast<double>(count)),
      skew_(skew),
      least_area_(area_to(1.5) - 1),
      most_area_(area_to(count_ + 0.5)) {}

uint64_t Zipf::draw(Random& random) const {
  for (;;) {
    const double area = least_area_ + random.fraction() * (most_area_ - least_area_);
    const double rank = std::clamp(std::round(x_at(area)), 1.0, count_);
    // The strip around a rank is a little larger than the rank's weight. The excess is drawn again.
    if (area >= area_to(rank + 0.5) - std::pow(rank, -skew_)) return static_cast<uint64_t>(rank) - 1;
  }
}

double Zipf::area_to(double x) const {
  const double power = 1 - skew_;
  return power == 0 ? std::log(x) : std::expm1(power * std::log(x)) / power;
}

double Zipf::x_at(double area) const {
  const double power = 1 - skew_;
  return std::exp(power == 0 ? area : std::log1p(std::max(power * area, -1.0)) / power);
}

}  // namespace rdmakit::kv
