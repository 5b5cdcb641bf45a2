#include "base/clock.hpp"

#include <fmt/format.h>

#include <cstring>
#include <ctime>

#include "base/error.hpp"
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

std::string to_local_text(WallTime time) {
  const std::time_t seconds = WallClock::to_time_t(std::chrono::floor<std::chrono::seconds>(time));
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::optional<LeadingTime> leading_local_time(std::string_view text, std::string_view followers,
                                              int bare_hour) {
  const std::string upper = to_upper(text.substr(0, 40));
  for (const std::string_view form :
       {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    std::tm parts{.tm_sec = 0, .tm_hour = bare_hour, .tm_isdst = -1};
    const char* end = strptime(upper.c_str(), form.data(), &parts);
    const bool ends_there =
        end != nullptr && (*end == '\0' || followers.find(*end) != std::string_view::npos);
    if (!ends_there || parts.tm_year < 70) continue;
    const std::chrono::year_month_day date{std::chrono::year(parts.tm_year + 1900),
                                           std::chrono::month(static_cast<unsigned>(parts.tm_mon + 1)),
                                           std::chrono::day(static_cast<unsigned>(parts.tm_mday))};
    if (!date.ok())
      throw UsageError("there is no such day as {}", excerpt(text.substr(0, text.find_first_of(followers))));
    // The clock ends in 2262, and people write 9999 for "never".
    parts.tm_year = std::min(parts.tm_year, 300);
    return LeadingTime{WallClock::from_time_t(std::mktime(&parts)), static_cast<size_t>(end - upper.c_str()),
                       form.ends_with('S')};
  }
  return std::nullopt;
}

std::optional<WallTime> from_unix_ms(int64_t milliseconds) {
  constexpr int64_t year = int64_t{366} * 86'400'000;
  if (milliseconds < -2 * year || milliseconds > 232 * year) return std::nullopt;
  return WallTime(std::chrono::milliseconds(milliseconds));
}

}  // namespace rdmakit
