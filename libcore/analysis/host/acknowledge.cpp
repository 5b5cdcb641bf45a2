#include "analysis/host/acknowledge.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

bool names_host(const Acknowledgement& entry, const std::string& host) {
  const std::string own = to_lower(short_host_name(host));
  return !own.empty() && std::any_of(entry.names.begin(), entry.names.end(), [&](const std::string& name) {
    return glob_matches(to_lower(short_host_name(name)), own);
  });
}

bool names_end(const Acknowledgement& entry, const HostEnd& end) {
  return std::any_of(entry.names.begin(), entry.names.end(), [&](const std::string& name) {
    return glob_matches(name, end.device) || glob_matches(name, end.label());
  });
}

/// How many of its places must be known faults for a finding to tell nothing new.
size_t places_to_cover(const HostFinding& finding, size_t places) {
  if (rule_of(finding) != HostRule::too_few_ports) return places;
  const Measurement<HostEnd>& ports = finding.measurements.front();
  return static_cast<size_t>(ports.limit.number().value_or(0) - ports.value.number().value_or(0));
}

}  // namespace

std::vector<const Acknowledgement*> acknowledge_host_findings(HostFindings& findings,
                                                              const std::vector<Acknowledgement>& entries,
                                                              const std::string& host) {
  std::set<const Acknowledgement*> used;
  for (HostFinding& finding : findings) {
    std::vector<HostEnd> places = finding.members.empty() ? finding.ends : std::vector<HostEnd>();
    for (const auto& member : finding.members) places.insert(places.end(), member.begin(), member.end());
    const Acknowledgement* first = nullptr;
    bool whole_host = false;
    std::set<std::string> covered;
    for (const Acknowledgement& entry : entries) {
      bool applies = names_host(entry, host);
      whole_host = whole_host || applies;
      for (const HostEnd& place : places) {
        if (!names_end(entry, place)) continue;
        covered.insert(place.label());
        applies = true;
      }
      if (applies) used.insert(&entry);
      if (applies && first == nullptr) first = &entry;
    }
    if (first == nullptr || (!whole_host && covered.size() < places_to_cover(finding, places.size())))
      continue;
    finding.severity = Severity::info;
    finding.acknowledged = first->reason;
  }
  std::vector<const Acknowledgement*> unused;
  for (const Acknowledgement& entry : entries) {
    if (!used.contains(&entry)) unused.push_back(&entry);
  }
  return unused;
}

}  // namespace rdmakit
