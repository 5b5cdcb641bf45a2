#include "source/logs/log_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

constexpr minutes clocks_apart{2};

std::optional<LeadingTime> time_in_text(const std::string& text) try {
  return leading_time(text, hours(0));
} catch (const UsageError&) {
  return std::nullopt;
}

/// "Jan  5 02:05:11", or glog's "105 02:05:11".
std::optional<WallTime> time_in_year(const std::string& stamp, int year) {
  const size_t digits = stamp.find(' ');
  if (std::isalpha(static_cast<unsigned char>(stamp[0])) != 0)
    return parse_ctime(fmt::format("Day {} {}", stamp, year));
  const auto found =
      time_in_text(fmt::format("{}-{:0>2}-{}", year, stamp.substr(0, digits - 2), stamp.substr(digits - 2)));
  return found ? std::optional(found->time) : std::nullopt;
}

bool lacks_year(const std::string& stamp) {
  return stamp.find(' ') <= 4 && stamp.rfind(' ') < stamp.rfind(':');
}

/// The shift that puts a file's last failure where the job's must be.
WallClock::duration shift_into(TimeSpan span, bool job_ended, WallTime last_failure) {
  constexpr minutes time_to_end{20};
  constexpr minutes zone_step{30};
  const auto fits = [&](WallTime from, WallClock::duration shift) {
    return last_failure + shift >= from - clocks_apart && last_failure + shift <= span.until + clocks_apart;
  };
  const WallTime near_the_end = job_ended ? std::max(span.from, span.until - time_to_end) : span.from;
  for (const WallTime from : {near_the_end, span.from}) {
    for (const WallClock::duration shift : {WallClock::duration(), local_offset_at(last_failure)}) {
      if (fits(from, shift)) return shift;
    }
  }
  const auto nearest = std::chrono::floor<minutes>(span.until + clocks_apart - last_failure + hours(24)) /
                           zone_step * zone_step -
                       hours(24);
  return job_ended && std::chrono::abs(nearest) < hours(24) && fits(near_the_end, nearest) ? nearest
                                                                                           : minutes(0);
}

void settle_zones(Logs& logs, TimeSpan span, bool job_ended) {
  std::map<size_t, WallTime> last_failures;
  for (const Clue& clue : logs.clues) {
    // Slurm's own lines have the zone of its nodes, and not that of a container.
    if (clue.time && !clue.has_zone && !clue.is_of_system && !is_setup(clue.sign) &&
        clue.sign < Sign::cancelled)
      last_failures[clue.file] = std::max(last_failures[clue.file], *clue.time);
  }
  std::map<size_t, WallClock::duration> shifts;
  for (const auto& [file, last] : last_failures) {
    const auto shift = shifts[file] = shift_into(span, job_ended, last);
    const std::string remark = fmt::format("The log's times were moved by {:+g} h, as from another zone.",
                                           Seconds(shift) / hours(1));
    if (shift.count() != 0 && std::ranges::count(logs.remarks, remark) == 0) logs.remarks.push_back(remark);
  }
  for (Clue& clue : logs.clues) {
    if (clue.time && !clue.has_zone && !clue.is_of_system && clue.sign < Sign::cancelled)
      *clue.time += shifts[clue.file];
  }
}

}  // namespace

WallClock::duration local_offset_at(WallTime time) {
  const std::time_t seconds = WallClock::to_time_t(time);
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return std::chrono::seconds(parts.tm_gmtoff);
}

void set_time(Clue& clue, WallTime about) {
  constexpr size_t digits_of_a_date = 8;
  std::string stamp = replaced(clue.stamp, ",", ".");
  clue.time.reset();
  if (stamp.empty()) return;
  if (const auto epoch = parse_integer<int64_t>(stamp)) {
    clue.time = from_unix_ms(1000 * *epoch);
    clue.has_zone = true;
  } else if (lacks_year(stamp)) {
    const int year =
        static_cast<int>(std::chrono::year_month_day(std::chrono::floor<std::chrono::days>(about)).year());
    for (const int each : {year - 1, year, year + 1}) {
      const auto time = time_in_year(stamp, each);
      if (time && (!clue.time || std::chrono::abs(*time - about) < std::chrono::abs(*clue.time - about)))
        clue.time = time;
    }
  } else if (std::isalpha(static_cast<unsigned char>(stamp[0])) != 0) {
    clue.time = parse_ctime("Day " + stamp);
  } else {
    if (stamp.find(' ') == digits_of_a_date) stamp.insert(6, "-").insert(4, "-");
    if (const auto found = time_in_text(stamp))
      std::tie(clue.time, clue.has_zone) = std::pair(found->time, !found->is_local);
  }
}

void settle_times(Logs& logs, std::optional<TimeSpan> span, bool job_ended, WallTime now) {
  // Within the last year, and not tomorrow.
  WallTime about = span ? span->until : now - std::chrono::days(181);
  for (const bool is_yearless : {false, true}) {
    for (Clue& clue : logs.clues) {
      if (lacks_year(clue.stamp) != is_yearless) continue;
      set_time(clue, about);
      if (clue.time && !is_yearless && !span) about = *clue.time;
    }
  }
  if (!span) return;
  settle_zones(logs, *span, job_ended);
  size_t failures_outside = 0;
  std::erase_if(logs.clues, [&](const Clue& clue) {
    const bool is_outside =
        clue.time && !is_setup(clue.sign) &&
        (*clue.time < span->from - clocks_apart || *clue.time > span->until + clocks_apart);
    failures_outside += is_outside && is_job_failure(clue.sign) ? 1U : 0U;
    return is_outside;
  });
  if (failures_outside > 0) logs.remarks.emplace_back("Failures at other times were left out.");
}

}  // namespace rdmakit
