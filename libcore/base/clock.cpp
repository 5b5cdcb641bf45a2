#include "base/clock.hpp"

#include <fmt/format.h>

#include <cstring>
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
  std::string time = to_upper(text);
  constexpr size_t date_length = 10;
  if (time.size() > date_length && time[date_length] == ' ') time[date_length] = 'T';
  std::tm parts{};
  const char* rest = strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  // The clock counts nanoseconds in 64 bits, and so must the difference of any two times.
  if (rest == nullptr || parts.tm_year < 69 || parts.tm_year > 300) return std::nullopt;

  const size_t fraction_length = *rest == '.' ? 1 + std::strspn(rest + 1, "0123456789") : 0;
  const auto fraction = fraction_length == 0 ? 0.0 : parse_real({rest, fraction_length});
  std::tm zone{};
  if (!fraction || strptime(rest + fraction_length, "%z", &zone) != time.c_str() + time.size())
    return std::nullopt;
  return WallClock::from_time_t(timegm(&parts) - zone.tm_gmtoff) +
         std::chrono::round<std::chrono::microseconds>(Seconds(*fraction));
}

}  // namespace rdmakit
