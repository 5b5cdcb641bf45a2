#include "source/saved/text_values.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {

std::optional<LinkRate> saved_rate(std::optional<uint64_t> lanes, std::optional<LinkSpeed> speed) {
  if (!lanes || !speed || *lanes < 1 || *lanes > 12) return std::nullopt;
  return LinkRate{static_cast<uint8_t>(*lanes), *speed};
}

std::optional<LinkSpeed> speed_of_lane(double gbps) {
  for (auto code = 0U; code <= static_cast<unsigned>(LinkSpeed::xdr); ++code) {
    const LaneRate rate = lane_rate(static_cast<LinkSpeed>(code));
    if (std::abs(rate.signalling - gbps) < 0.01 || rate.nominal == gbps) return static_cast<LinkSpeed>(code);
  }
  return std::nullopt;
}

uint8_t saved_lmc(std::optional<uint64_t> lmc) {
  return lmc && *lmc <= 7 ? static_cast<uint8_t>(*lmc) : 0;
}

std::optional<WallTime> parse_ibdiagnet_time(std::string_view text) {
  // The zone's name, between the time and its offset, adds nothing.
  const auto words = split(text, ' ');
  if (words.size() < 3) return std::nullopt;
  return parse_rfc3339(fmt::format("{} {} {}", words[0], words[1], words.back()));
}

std::optional<WallTime> time_in_ibdiagnet_comment(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("# Running timestamp :") ? parse_ibdiagnet_time(scanner.rest()) : std::nullopt;
}

}  // namespace rdmakit
