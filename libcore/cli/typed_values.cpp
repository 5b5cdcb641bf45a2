#include "cli/typed_values.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

struct Quantity {
  std::optional<double> number;
  std::string unit;
};

Quantity split_quantity(std::string_view text) {
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  return {parse_real(text.substr(0, end)), to_lower(trim(text.substr(end)))};
}

std::optional<double> seconds_in_unit(std::string unit) {
  static const std::map<std::string, double> units{
      {"us", 1e-6},   {"ms", 1e-3}, {"msec", 1e-3}, {"millisecond", 1e-3}, {"s", 1},        {"sec", 1},
      {"second", 1},  {"m", 60},    {"min", 60},    {"minute", 60},        {"h", 3600},     {"hr", 3600},
      {"hour", 3600}, {"d", 86400}, {"day", 86400}, {"w", 604800},         {"week", 604800}};
  if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
  const auto found = units.find(unit);
  return found != units.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Seconds> parse_age(std::string_view text) {
  constexpr Seconds longest(50 * 365 * 86400.0);
  const auto age = parse_duration(text.ends_with(" ago") ? text.substr(0, text.size() - 4) : text);
  return age ? std::optional(std::min(*age, longest)) : std::nullopt;
}

enum class Zone { local, any };

std::optional<TypedTime> parse_dated_time(const std::string& text, Zone zone = Zone::local) {
  const auto found = leading_time(text, std::chrono::hours(0));
  if (!found || found->length != text.size() || (zone == Zone::local && !found->is_local))
    return std::nullopt;
  const bool is_whole_second = found->is_local && found->has_seconds && text.find('.') == std::string::npos;
  return TypedTime{found->time, found->time + std::chrono::milliseconds(is_whole_second ? 999 : 0)};
}

std::string local_date(WallTime time) {
  const std::string text = to_local_text(time);
  return text.substr(0, text.find(' '));
}

/// A day may have 23 or 25 hours.
std::string day_before(WallTime time) {
  return local_date(parse_dated_time(local_date(time))->first - std::chrono::hours(12));
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  constexpr std::string_view digits = "0123456789.";
  Seconds sum(0);
  do {
    const size_t end = std::min(text.find_first_of(digits, text.find_first_not_of(digits)), text.size());
    const auto [number, unit] = split_quantity(text.substr(0, end));
    const auto seconds = seconds_in_unit(unit);
    if (!number || !seconds) return std::nullopt;
    sum += Seconds(*number * *seconds);
    text.remove_prefix(end);
  } while (!text.empty());
  return sum;
}

TypedTime parse_typed_time(std::string_view text, WallTime now) {
  const std::string typed = to_lower(trim(text));
  if (typed == "now") return {now, now};
  if (const auto age = parse_age(typed)) return {now - steady_duration(*age), now - steady_duration(*age)};
  for (const auto& [word, date] : {std::pair<std::string_view, std::string>("today", local_date(now)),
                                   std::pair<std::string_view, std::string>("yesterday", day_before(now))}) {
    const auto time =
        typed.starts_with(word) ? parse_dated_time(date + typed.substr(word.size())) : std::nullopt;
    if (time) return *time;
  }
  if (const auto dated = parse_dated_time(typed, Zone::any)) return *dated;
  if (const auto today = parse_dated_time(local_date(now) + " " + typed))
    return today->first <= now ? *today : *parse_dated_time(day_before(now) + " " + typed);
  throw UsageError("{} is not a time such as 02:13, '2026-01-05 02:13', 2026-01-05T01:13:00Z or 2h",
                   excerpt(text));
}

uint64_t parse_size(std::string_view text) {
  const auto [number, unit] = split_quantity(trim(text));
  constexpr std::string_view prefixes = "kmgt";
  const size_t power =
      unit.empty() || prefixes.find(unit[0]) == std::string_view::npos ? 0 : prefixes.find(unit[0]) + 1;
  const std::string rest = unit.substr(power > 0 ? 1 : 0);
  if (!number || !(rest.empty() || rest == "b" || (power > 0 && (rest == "i" || rest == "ib"))))
    throw UsageError("{} is not a size such as 500M or 2G", excerpt(text));
  constexpr double largest = 1e15;
  return static_cast<uint64_t>(std::min(largest, *number * std::pow(rest == "b" ? 1000 : 1024, power)));
}

}  // namespace rdmakit
