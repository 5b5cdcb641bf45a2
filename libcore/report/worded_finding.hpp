#pragma once

#include <string>
#include <vector>

#include "analysis/finding.hpp"

namespace rdmakit {

struct WordedEnd {
  std::string text;    ///< For people: "leaf003 port 2", "mlx5_0/1".
  NamedValues fields;  ///< For programs: guid, port, name and label, or device and port.
};

/// A finding of the fabric or of the host, ready for any format.
struct WordedFinding : BasicFinding<WordedEnd> {
  std::vector<std::string> hosts;
  std::string evidence;
  std::string advice;
};

/// A finding's measurements and members can number as many as the ports, and few formats show them.
enum class Detail { brief, full };

/// All but the hosts and the sentences. `word_end` makes a WordedEnd of an End.
template <class End, class WordEnd>
WordedFinding with_worded_ends(const BasicFinding<End>& finding, const WordEnd& word_end,
                               Detail detail = Detail::full) {
  const auto word_all = [&](const std::vector<End>& ends) {
    std::vector<WordedEnd> worded;
    worded.reserve(ends.size());
    for (const End& end : ends) worded.push_back(word_end(end));
    return worded;
  };
  WordedFinding worded{{finding.rule,
                        finding.severity,
                        word_all(finding.ends),
                        {},
                        {},
                        finding.weight,
                        finding.acknowledged,
                        finding.exposure,
                        finding.since,
                        finding.trend}};
  if (detail == Detail::brief) return worded;
  for (const Measurement<End>& each : finding.measurements) {
    worded.measurements.push_back({word_end(each.at), each.name, each.value, each.limit, each.counter,
                                   each.is_total, each.is_lower_bound, each.seconds});
  }
  for (const std::vector<End>& member : finding.members) worded.members.push_back(word_all(member));
  return worded;
}

/// "leaf003 port 2 <-> node00061 mlx5_0 port 1".
std::string place_text(const std::vector<WordedEnd>& ends);

/// "SymbolErrorCounter +1,200 (20/s)", or for a total "SymbolErrorCounter 65,535 or more".
std::string counter_text(std::string_view name, uint64_t count, bool is_total, bool is_lower_bound,
                         std::optional<double> seconds);
template <class End>
std::string counter_text(const Measurement<End>& rise) {
  return counter_text(rise.name, static_cast<uint64_t>(rise.value.number().value_or(0)), rise.is_total,
                      rise.is_lower_bound, rise.seconds);
}

}  // namespace rdmakit
