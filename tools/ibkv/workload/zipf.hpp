#pragma once

#include "ibkv/workload/random.hpp"

namespace rdmakit::kv {

/// Draws from 0 to count - 1, where k is as likely as 1 / (k + 1)^skew. It uses Hörmann and Derflinger's
/// rejection-inversion, which needs no table however many keys there are.
class Zipf {
 public:
  Zipf(uint64_t count, double skew);

  uint64_t draw(Random& random) const;

 private:
  /// The area under x^-skew from 1 to `x`, and its inverse.
  double area_to(double x) const;
  double x_at(double area) const;

  double count_;
  double skew_;
  double least_area_;
  double most_area_;
};

}  // namespace rdmakit::kv
