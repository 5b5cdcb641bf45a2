#pragma once

#include "model/fabric/hardware.hpp"
#include "model/fabric/physical.hpp"

namespace rdmakit {

// Where a port's bit error rates are too high.

/// NVIDIA's limits hold from then on. Before, the errors of the link's training outweigh the rest.
constexpr double seconds_until_settled = 125 * 60;

struct BerLimits {
  double warning;
  double critical;
};

/// The rate after one stage of correction.
struct HighRate {
  std::string_view name;
  double ber = 0;
  uint64_t BitErrors::*count = nullptr;
  BerLimits limits;
};
/// A mode of correction that is not known gets the looser limits.
std::vector<HighRate> high_rates_in(const BitErrors& errors, std::optional<FecMode> fec, LinkRate rate);

/// A rate is an average, which stays high after a repair. This tells whether the port has been sound since
/// `before`.
bool is_history(const BitErrors& errors, const BitErrors& before, const HighRate& high, LinkRate rate);

struct LaneLimits {
  /// The lanes of a healthy link often differ tenfold.
  static constexpr double far_worse = 100;
  static constexpr double worth_a_note = 1e-8;
  static constexpr double worth_a_warning = 1e-6;
};

struct WeakLane {
  size_t lane = 0;  ///< From 1.
  double ber = 0;
  double allowed = 0;
};
std::optional<WeakLane> weak_lane_in(const BitErrors& errors, LinkRate rate);

/// The port's own count of bits wraps after a year and a half, so they are worked out from the time.
double bits_a_second(LinkRate rate);

}  // namespace rdmakit
