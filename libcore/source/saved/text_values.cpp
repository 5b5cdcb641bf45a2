#include "source/saved/text_values.hpp"

#include <ctime>

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Returns what follows the time. Years that WallTime cannot hold count as no time.
std::optional<std::string> read_calendar_time(std::string_view text, const char* layout, std::tm& parts) {
  const std::string terminated(text);
  const char* end = strptime(terminated.c_str(), layout, &parts);
  if (end == nullptr || parts.tm_year <= 70 || parts.tm_year >= 300) return std::nullopt;
  return end;
}

}  // namespace

std::optional<LinkRate> saved_rate(std::optional<uint64_t> lanes, std::optional<LinkSpeed> speed) {
  if (!lanes || !speed || *lanes < 1 || *lanes > 12) return std::nullopt;
  return LinkRate{static_cast<uint8_t>(*lanes), *speed};
}

uint8_t saved_lmc(std::optional<uint64_t> lmc) {
  return lmc && *lmc <= 7 ? static_cast<uint8_t>(*lmc) : 0;
}

std::optional<WallTime> parse_ibdiagnet_time(std::string_view text) {
  std::tm parts{};
  const auto rest = read_calendar_time(text, "%Y-%m-%d %H:%M:%S", parts);
  const auto words = rest ? split(*rest, ' ') : std::vector<std::string_view>();
  if (words.empty()) return std::nullopt;
  std::tm zone{};
  if (words.back() != "UTC" && strptime(std::string(words.back()).c_str(), "%z", &zone) == nullptr)
    return std::nullopt;
  return WallClock::from_time_t(timegm(&parts) - zone.tm_gmtoff);
}

std::optional<WallTime> time_in_ibdiagnet_comment(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("# Running timestamp :") ? parse_ibdiagnet_time(scanner.rest()) : std::nullopt;
}

std::optional<WallTime> parse_ctime(std::string_view text) {
  std::tm parts{};
  if (!read_calendar_time(text, "%a %b %d %H:%M:%S %Y", parts)) return std::nullopt;
  parts.tm_isdst = -1;
  return WallClock::from_time_t(mktime(&parts));
}

}  // namespace rdmakit
