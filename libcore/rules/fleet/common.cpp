#include "rules/fleet/common.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {

Finding finding_on_host(const Rule& rule, Severity severity, const FleetHost& host,
                        const std::vector<const FleetPort*>& ports) {
  Finding finding(rule, severity, host.ends_of(ports.size() == 1 ? ports[0] : nullptr));
  for (const FleetPort* port : ports) {
    if (ports.size() > 1) finding.members.push_back(host.ends_of(port));
  }
  return finding;
}

Cover cover_on_host(const Finding& finding) {
  return finding.has_members() ? cover_by_members(finding) : Cover{finding.ends, 1};
}

std::vector<const Finding*> findings_of_hosts(const Finding& finding) {
  if (!finding.is_group) return {&finding};
  std::vector<const Finding*> all;
  for (const Finding& part : finding.parts)
    std::ranges::copy(findings_of_hosts(part), std::back_inserter(all));
  return all;
}

std::string hosts_text(std::vector<std::string> hosts) {
  constexpr size_t longest = 66;  // It cannot be wrapped.
  return short_hostlist(std::move(hosts), longest);
}

std::string others_have(size_t count) {
  return count == 1 ? "the other has" : with_commas(count) + " others have";
}

std::string switch_ports_sentence(const Finding& finding) {
  constexpr size_t most_named = 4;
  std::vector<std::string> ports;
  for (const Places* ends : finding.all_members()) {
    if (ends->size() == 2) ports.push_back(ends->back().text());
  }
  return ports.empty() ? "" : fmt::format(" The cables end at {}.", some_of(std::move(ports), most_named));
}

bool reports_itself(const FleetHost& host, const std::function<bool(const OwnFinding&)>& is_it) {
  return std::ranges::any_of(host.findings, [&](const OwnFinding& own) {
    return (own.needs_attention() || (own.acknowledged && !own.is_over())) && is_it(own);
  });
}

}  // namespace rdmakit
