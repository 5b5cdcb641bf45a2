#include "base/clock.hpp"

#include <fmt/format.h>

#include <ctime>

#include "base/text.hpp"

namespace rdmakit {

std::optional<double> seconds_between(std::optional<WallTime> earlier, std::optional<WallTime> later) {
  if (!earlier || !later || *later <= *earlier) return std::nullopt;
  return Seconds(*later - *earlier).count();
}

WallTime steady_to_wall(SteadyTime time) {
  static const WallTime steady_epoch = WallClock::now() - SteadyClock::now().time_since_epoch();
  return steady_epoch + time.time_since_epoch();
}

std::string to_rfc3339(WallTime time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t seconds = WallClock::to_time_t(whole);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     std::chrono::floor<std::chrono::milliseconds>(time - whole).count());
}

std::optional<WallTime> parse_rfc3339(std::string_view text) {
  const std::string terminated(text);
  std::tm parts{};
  const char* end = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (end == nullptr || parts.tm_year < 70 || parts.tm_year > 300) return std::nullopt;
  std::string_view rest = end;
  if (!rest.ends_with('Z')) return std::nullopt;
  rest.remove_suffix(1);
  const auto fraction = rest.empty() ? 0.0 : rest.starts_with('.') ? parse_real(rest) : std::nullopt;
  if (!fraction || *fraction >= 1) return std::nullopt;
  return WallClock::from_time_t(timegm(&parts)) +
         std::chrono::round<std::chrono::microseconds>(Seconds(*fraction));
}

}  // namespace rdmakit
