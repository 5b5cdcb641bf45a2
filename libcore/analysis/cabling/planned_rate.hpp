#pragma once

#include "model/cable_plan.hpp"
#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// What a plan says of a cable's rate. A speed alone, such as HDR, leaves the number of lanes open.
struct PlannedRate {
  std::optional<double> gbps;
  std::optional<LinkSpeed> speed;
  std::optional<uint8_t> width;

  /// Not so for HDR, nor for 4x100G, which may be one link or four.
  bool fixes_the_rate() const { return gbps.has_value() != width.has_value(); }
  /// The least that a link must have, which now runs at `rate`.
  double gbps_due(LinkRate rate) const {
    return gbps.value_or(LinkRate{width.value_or(rate.width), speed.value_or(rate.speed)}.gbps());
  }
};

/// Throws UsageError with the cause.
PlannedRate planned_rate_of(const RateWords& words);

}  // namespace rdmakit
