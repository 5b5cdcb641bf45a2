#include "base/clock.hpp"

// The library then reads months, AM and PM itself. libstdc++'s reader, which it uses otherwise, drops PM.
#define ONLY_C_LOCALE 1
#include <date/date.h>
#include <fmt/format.h>

#include <ctime>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

// The clock counts nanoseconds in 64 bits, and so must the difference of any two times.
constexpr date::year first_year{1969};
constexpr date::year last_year{2200};

using CalendarFields = date::fields<std::chrono::microseconds>;

/// A time as it was written. Its day may not exist.
struct WrittenTime {
  date::year_month_day day;
  std::optional<std::chrono::microseconds> time_of_day;
  std::optional<std::chrono::microseconds> offset;  ///< From UTC. Without one, the time is local.
  bool has_seconds = false;
};

/// Removes from `text` a start that has this layout, unless that would cut a word or a number in two.
std::optional<CalendarFields> take_fields(std::string_view& text, const char* layout) {
  constexpr size_t longest_time = 64;
  std::istringstream stream{std::string(text.substr(0, longest_time))};
  CalendarFields fields;
  if (!date::from_stream(stream, layout, fields)) return std::nullopt;
  stream.clear();
  const auto length = static_cast<size_t>(stream.tellg());
  const auto is_letter = [&](size_t at) { return std::isalpha(static_cast<unsigned char>(text[at])) != 0; };
  if (length < text.size() && is_letter(length - 1) && is_letter(length)) return std::nullopt;
  // A fraction needs its digits, and 3:1 is a ratio.
  if (text[length - 1] == '.' || (length > 1 && text[length - 2] == ':')) return std::nullopt;
  // A minute may have a leap second.
  const auto& clock = fields.tod;
  if (clock.hours().count() > 23 || clock.minutes().count() > 59 || clock.seconds().count() > 60)
    return std::nullopt;
  text.remove_prefix(length);
  return fields;
}

void take_time_of_day(std::string_view& text, WrittenTime& time) {
  std::string_view rest = text.substr(text.starts_with('T') ? 1 : 0);
  for (const std::string_view layout : {" %I:%M:%20S %p", " %I:%M %p", " %I %p", " %H:%M:%20S", " %H:%M"}) {
    if (const auto fields = take_fields(rest, layout.data())) {
      time.time_of_day = fields->tod.to_duration();
      time.has_seconds = layout.find('S') != std::string_view::npos;
      text = rest;
      return;
    }
  }
}

void take_offset(std::string_view& text, WrittenTime& time) {
  // Hours alone must touch the time, since "-10" after a space may be anything.
  for (const std::string_view layout :
       {" +%H:%M", " -%H:%M", " +%H%M", " -%H%M", "+%H", "-%H", " Z", " UTC", " GMT"}) {
    std::string_view rest = text;
    const auto fields = take_fields(rest, layout.data());
    if (!fields || (layout.ends_with("%H%M") && trim(text.substr(0, text.size() - rest.size())).size() != 5))
      continue;
    time.offset = fields->tod.to_duration() * (layout.find('-') != std::string_view::npos ? -1 : 1);
    text = rest;
    return;
  }
}

/// Removes a date from the start of `text`, which is in capitals, and any time of day and offset after it.
std::optional<WrittenTime> take_time(std::string_view& text) {
  const auto fields = take_fields(text, "%F");
  if (!fields || fields->ymd.year() < first_year) return std::nullopt;
  WrittenTime time{fields->ymd};
  take_time_of_day(text, time);
  if (time.time_of_day || text.starts_with(' ')) take_offset(text, time);
  return time;
}

WallTime wall_time_of(const WrittenTime& time) {
  // People write 9999 for "never".
  const date::year_month_day day{std::min(time.day.year(), last_year), time.day.month(), time.day.day()};
  const auto time_of_day = time.time_of_day.value_or(std::chrono::hours(0));
  if (time.offset) return date::sys_days(day) + time_of_day - *time.offset;
  const date::hh_mm_ss clock(time_of_day);
  std::tm parts{.tm_sec = static_cast<int>(clock.seconds().count()),
                .tm_min = static_cast<int>(clock.minutes().count()),
                .tm_hour = static_cast<int>(clock.hours().count()),
                .tm_mday = static_cast<int>(static_cast<unsigned>(day.day())),
                .tm_mon = static_cast<int>(static_cast<unsigned>(day.month())) - 1,
                .tm_year = static_cast<int>(day.year()) - 1900,
                .tm_isdst = -1};
  return WallClock::from_time_t(std::mktime(&parts)) + clock.subseconds();
}

}  // namespace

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
  const std::string capitals = to_upper(text);
  std::string_view rest = capitals;
  const auto time = take_time(rest);
  if (!time || !rest.empty() || !time->has_seconds || !time->offset || !time->day.ok() ||
      time->day.year() > last_year)
    return std::nullopt;
  return wall_time_of(*time);
}

std::optional<WallTime> parse_ctime(std::string_view text) {
  text = trim(text);
  text.remove_prefix(std::min(text.find(' '), text.size()));  // The day of the week adds nothing.
  const auto fields = take_fields(text, " %b %d %T %Y");
  if (!fields || !fields->ymd.ok() || fields->ymd.year() < first_year || fields->ymd.year() > last_year)
    return std::nullopt;
  return wall_time_of({fields->ymd, fields->tod.to_duration()});
}

std::string to_local_text(WallTime time) {
  const std::time_t seconds = WallClock::to_time_t(std::chrono::floor<std::chrono::seconds>(time));
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::optional<LeadingTime> leading_time(std::string_view text, std::chrono::hours bare_hour) {
  const std::string capitals = to_upper(text);
  std::string_view rest = capitals;
  auto time = take_time(rest);
  if (!time) return std::nullopt;
  if (!time->day.ok())
    throw UsageError("there is no such day as {}", excerpt(text.substr(0, text.find_first_of(" \t,;|\"Tt"))));
  if (!time->time_of_day) time->time_of_day = bare_hour;
  return LeadingTime{wall_time_of(*time), text.size() - rest.size(), time->has_seconds, !time->offset};
}

std::optional<WallTime> from_unix_ms(int64_t milliseconds) {
  constexpr int64_t year = int64_t{366} * 86'400'000;
  if (milliseconds < -2 * year || milliseconds > 232 * year) return std::nullopt;
  return WallTime(std::chrono::milliseconds(milliseconds));
}

}  // namespace rdmakit
