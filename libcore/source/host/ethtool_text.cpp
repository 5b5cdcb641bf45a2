#include "source/host/ethtool_text.hpp"

#include <iterator>

#include "base/line_reader.hpp"
#include "base/text.hpp"
#include "source/netlink/ethtool.hpp"

namespace rdmakit {
namespace {

bool holds_no_statistic(std::string_view line) {
  return line.ends_with("statistics:") || line == "no stats available" || line.starts_with('#') ||
         line.ends_with('#') || line.ends_with('$') || line.find("ethtool ") != std::string_view::npos;
}

}  // namespace

EthtoolText parse_ethtool_text(InputFile bytes) {
  EthtoolText text;
  try {
    const InputFile file = decode_text(std::move(bytes));
    LineReader lines(file);
    while (const auto line = lines.next()) {
      if (holds_no_statistic(*line)) continue;
      // A name may hold a colon too, as bnxt_en's "[0]: rx_discards" does.
      const size_t colon = line->rfind(':');
      const auto value = colon != std::string_view::npos && colon > 0
                             ? parse_integer(trim(line->substr(colon + 1)))
                             : std::nullopt;
      if (value) {
        text.statistics.emplace_back(trim(line->substr(0, colon)), *value);
      } else if (!text.fault) {
        text.fault =
            lines.error("expected NAME: COUNT, as ethtool -S prints it, and found {}", excerpt(*line)).what();
      }
      if (text.statistics.size() > most_statistics)
        throw lines.error("there are more than the limit of {} counters", with_commas(most_statistics));
    }
  } catch (const UsageError& error) {
    return {{}, error.what()};
  }
  return text;
}

std::string ethtool_text(const Statistics& statistics) {
  std::string text = "NIC statistics:\n";
  for (const auto& [name, value] : statistics)
    fmt::format_to(std::back_inserter(text), "     {}: {}\n", name, value);
  return text;
}

}  // namespace rdmakit
