#include "analysis/cabling/planned_rate.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr double most_lanes_of_a_link = 12;

/// No link has ever had as many Gb/s, or as few Mb/s.
constexpr double fewest_mbps = 2000;

/// The name comes first, since FDR10 would pass for FDR at 10 Gb/s.
std::optional<LinkSpeed> read_speed_name(Scanner& scanner) {
  if (scanner.skip("FDR10") || scanner.skip("FDR-10")) return LinkSpeed::fdr10;
  if (scanner.skip("FDR14")) return LinkSpeed::fdr;
  for (auto code = 0U; code <= static_cast<unsigned>(LinkSpeed::xdr); ++code) {
    if (scanner.skip(to_string(static_cast<LinkSpeed>(code)))) return static_cast<LinkSpeed>(code);
  }
  return std::nullopt;
}

/// Takes one of 4X, HDR, 200G, 200000 and the marks between them.
bool read_rate_word(Scanner& scanner, PlannedRate& rate) {
  if (scanner.skip_any({"(", ")", "-", "_", "InfiniBand", "IB"})) return true;
  if (const auto speed = read_speed_name(scanner)) {
    rate.speed = speed;
    return true;
  }
  const double number = scanner.real().value_or(0);
  if (number <= 0) return false;
  if (scanner.skip("x")) {
    rate.width = static_cast<uint8_t>(std::min(number, most_lanes_of_a_link));
    return number >= 1 && number <= most_lanes_of_a_link;
  }
  const bool is_giga = scanner.skip("G");
  const bool is_mega = !is_giga && (scanner.skip("M") || number >= fewest_mbps);
  scanner.skip_any({"bit/s", "b/sec", "b/s", "bps", "bit", "b"});
  // Two rates, as of a cable that is split, do not say which is this link's.
  return !std::exchange(rate.gbps, is_mega ? number / 1000 : number);
}

}  // namespace

PlannedRate planned_rate_of(const RateWords& words) {
  PlannedRate rate;
  std::string text = words.rate;
  // As a spreadsheet shows 200000.
  if (text.ends_with(",000")) text.erase(text.size() - 4, 1);
  for (Scanner scanner(text); !scanner.rest().empty();) {
    if (!read_rate_word(scanner, rate))
      throw UsageError("the rate {} was not checked; write it like 200G, HDR or '4X HDR'",
                       excerpt(words.rate));
  }
  // In "4X 50G" or "2x200G", the rate is that of a lane or of one half of a twin cable. Either is the least
  // due.
  if (rate.gbps || words.width.empty()) return rate;
  const auto lanes = Scanner(words.width).decimal();
  if (!lanes || *lanes == 0 || static_cast<double>(*lanes) > most_lanes_of_a_link)
    throw UsageError("the width {} was not checked; write it like 4 or 4X", excerpt(words.width));
  rate.width = static_cast<uint8_t>(*lanes);
  return rate;
}

}  // namespace rdmakit
