#pragma once

#include "base/clock.hpp"
#include "model/fabric/hardware.hpp"

// Values that several saved formats write alike.
namespace rdmakit {

/// Nothing unless both are known and possible.
std::optional<LinkRate> saved_rate(std::optional<uint64_t> lanes, std::optional<LinkSpeed> speed);
/// By its rate in Gb/s, as it is sold or on the wire.
std::optional<LinkSpeed> speed_of_lane(double gbps);
/// 0 for a value that does not fit the field.
uint8_t saved_lmc(std::optional<uint64_t> lmc);

/// `2026-01-05 10:00:00 CET +0100`. Nothing without the offset, unless the zone is UTC.
std::optional<WallTime> parse_ibdiagnet_time(std::string_view text);
/// The time in the comment `# Running timestamp: ...` at the top of each of ibdiagnet's files.
std::optional<WallTime> time_in_ibdiagnet_comment(std::string_view line);

}  // namespace rdmakit
