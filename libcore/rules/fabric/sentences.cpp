#include "rules/fabric/sentences.hpp"

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/naming.hpp"

namespace rdmakit {

std::string some_members(const Finding& finding) {
  constexpr size_t most_named = 4;
  const std::vector<std::string> hosts = finding.hosts();
  return hosts.empty() ? some_places(finding.first_ends_of_members(), most_named) : short_hostlist(hosts);
}

std::string short_end_text(const Place& end, const Place& other) {
  return end.names().is_nameless && !other.is_switch() ? "the switch" : end.whole().text();
}

std::string side_text(const Places& ends, const Place& end) {
  if (ends.size() != 2 || ends[0].guid() == ends[1].guid()) return end.text();
  return short_end_text(end, ends[ends[0].guid() == end.guid() ? 1 : 0]);
}

std::string gap_evidence(const Sweep& sweep, const Gap& gap) {
  const std::string text = gap_sentence(sweep, gap) + ".";
  const bool starts_with_name = !gap.name.empty() && text.starts_with(gap.name);
  return starts_with_name ? text : to_upper(text.substr(0, 1)) + text.substr(1);
}

std::string share_text(const Measurement& share) {
  const double percent = 100 * share.real();
  return fmt::format("{:.{}f}%{}", percent, percent < 10 ? 1 : 0, share.is_lower_bound ? " or more" : "");
}

}  // namespace rdmakit
