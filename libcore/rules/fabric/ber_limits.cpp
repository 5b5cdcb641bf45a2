#include "rules/fabric/ber_limits.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

// NVIDIA publishes limits only for NDR. Elsewhere its general limit of 1e-12 holds.
constexpr BerLimits of_damage{5e-15, 1e-14};
constexpr BerLimits of_damage_on_hdr{5e-15, 1e-12};
constexpr BerLimits of_retransmission{5e-12, 1e-11};
constexpr BerLimits of_older_links{1e-12, 1e-11};

}  // namespace

double bits_a_second(LinkRate rate) {
  return rate.width * lane_rate(rate.speed).signalling * 1e9;
}

std::vector<HighRate> high_rates_in(const BitErrors& errors, std::optional<FecMode> fec, LinkRate rate) {
  std::vector<HighRate> high;
  const auto judge = [&](std::string_view name, std::optional<BitErrorRate> stated,
                         uint64_t BitErrors::*count, BerLimits limits) {
    if (!stated && errors.milliseconds == 0) return;
    const double ber = stated ? stated->value()
                              : static_cast<double>(errors.*count) / bits_a_second(rate) / errors.seconds();
    if (ber > limits.warning) high.push_back({name, ber, count, limits});
  };
  // Before HDR, what correction leaves reaches the packets, and the standard allows more of it.
  BerLimits of_effective = of_older_links;
  if (rate.speed >= LinkSpeed::hdr) {
    const BerLimits of_symbols = rate.speed == LinkSpeed::hdr ? of_damage_on_hdr : of_damage;
    judge("symbol", errors.symbol, &BitErrors::symbol_errors, of_symbols);
    of_effective = fec && fec->is_kp4_alone() ? of_symbols : of_retransmission;
  }
  judge("effective", errors.effective, &BitErrors::effective_errors, of_effective);
  return high;
}

bool is_history(const BitErrors& errors, const BitErrors& before, const HighRate& high, LinkRate rate) {
  if (errors.*high.count == 0 || errors.*high.count < before.*high.count || before.milliseconds == 0)
    return false;
  const auto fresh = static_cast<double>(errors.*high.count - before.*high.count);
  const double bits = bits_a_second(rate) * (errors.seconds() - before.seconds());
  // A quiet time proves nothing unless errors were to be expected in it.
  constexpr double surely_more = 5;
  return fresh <= high.limits.warning * bits && high.ber * bits >= surely_more * std::max(fresh, 1.0);
}

std::optional<WeakLane> weak_lane_in(const BitErrors& errors, LinkRate rate) {
  if (errors.by_lane.size() < 2 || errors.seconds() < seconds_until_settled) return std::nullopt;
  std::vector<uint64_t> counts = errors.by_lane;
  std::ranges::sort(counts, std::greater());
  const double bits = errors.seconds() * bits_a_second({1, rate.speed});
  const WeakLane worst{
      static_cast<size_t>(std::ranges::max_element(errors.by_lane) - errors.by_lane.begin()) + 1,
      static_cast<double>(counts[0]) / bits, LaneLimits::far_worse * static_cast<double>(counts[1]) / bits};
  return worst.ber >= std::max(LaneLimits::worth_a_note, worst.allowed) ? std::optional(worst) : std::nullopt;
}

}  // namespace rdmakit
