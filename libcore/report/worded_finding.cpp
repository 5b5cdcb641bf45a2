#include "report/worded_finding.hpp"

#include <fmt/format.h>

#include "base/humanize.hpp"
#include "base/text.hpp"

namespace rdmakit {

std::string place_text(const std::vector<WordedEnd>& ends) {
  std::vector<std::string> texts;
  texts.reserve(ends.size());
  for (const WordedEnd& end : ends) texts.push_back(end.text);
  const bool is_cable = ends.size() == 2 && !value_named(ends[0].fields, "port").absent();
  return join(texts, is_cable ? " <-> " : ", ");
}

std::string counter_text(std::string_view name, uint64_t count, bool is_total, bool is_lower_bound,
                         std::optional<double> seconds) {
  std::string words = fmt::format("{} {}{}{}", name, is_total ? "" : "+", with_commas(count),
                                  is_lower_bound ? " or more" : "");
  // One or two events have no rate worth the name.
  if (!seconds || count < 3) return words;
  const double rate = static_cast<double>(count) / *seconds;
  return fmt::format("{} ({}/{}{})", words, human_count(rate >= 1 ? rate : rate * 3600),
                     rate >= 1 ? "s" : "h", is_total ? " since boot" : "");
}

}  // namespace rdmakit
