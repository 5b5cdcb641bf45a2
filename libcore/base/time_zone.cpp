#include "base/time_zone.hpp"

#include <fmt/format.h>

#include <ctime>

namespace rdmakit {

std::chrono::seconds local_offset(WallTime time) {
  const std::time_t seconds = WallClock::to_time_t(time);
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return std::chrono::seconds(parts.tm_gmtoff);
}

std::string to_zoned_text(WallTime time) {
  const auto minutes = local_offset(time) / std::chrono::minutes(1);
  if (minutes == 0) return to_local_text(time) + " UTC";
  return fmt::format("{} {}{:02}:{:02}", to_local_text(time), minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

}  // namespace rdmakit
