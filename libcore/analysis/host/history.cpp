#include "analysis/host/history.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/grading.hpp"
#include "analysis/host/error_rises.hpp"
#include "analysis/host/ethernet_rules.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {
namespace {

/// Finds what was known earlier of the same port of the same adapter.
class EarlierEntries {
 public:
  EarlierEntries(const HostBaseline& before, const HostBaseline& now) {
    if (rebooted_between(before, now)) return;
    for (const BaselineEntry& entry : before.entries) entries_[{entry.device, entry.port}] = &entry;
  }

  const BaselineEntry* find(const BaselineEntry& now) const {
    const auto found = entries_.find({now.device, now.port});
    if (found == entries_.end()) return nullptr;
    const bool replaced = now.guid && found->second->guid && now.guid != found->second->guid;
    return replaced ? nullptr : found->second;
  }

 private:
  std::map<std::pair<std::string, std::optional<unsigned>>, const BaselineEntry*> entries_;
};

std::vector<ErrorRise> rises_between(const BaselineEntry& before, const BaselineEntry& now) {
  std::vector<ErrorRise> rises = error_rises({&before.errors, now.errors}, now.driver);
  if (!before.carrier_losses || !now.carrier_losses) return rises;
  // A netdev's count falls only when the netdev is made anew, which says nothing of the link.
  const Change losses = change_between(CounterReading{*before.carrier_losses}, {*now.carrier_losses});
  if (losses.count > 0 && !losses.cleared_from)
    rises.push_back({"carrier_down_count", &describe(PortCounter::link_downed).info, losses});
  return rises;
}

HostRule rule_for_rise(const CounterInfo& counter) {
  switch (kind_of_rise(counter)) {
    case FindingKind::physical:
      return HostRule::bit_errors;
    case FindingKind::flap:
      return HostRule::link_flap;
    case FindingKind::config:
      return HostRule::config_errors;
    default:
      return HostRule::discards;
  }
}

/// One finding for each rule and severity. The counter that rose most comes first.
void judge_rises(const BaselineEntry& before, const BaselineEntry& now, std::optional<double> seconds,
                 HostFindings& findings) {
  std::map<std::pair<HostRule, Severity>, std::vector<ErrorRise>> sorts;
  for (ErrorRise& rise : rises_between(before, now)) {
    const HostRule rule = rule_for_rise(*rise.info);
    // A VF's link goes down whenever it is handed over or back. A real flap shows on its adapter.
    const bool is_handover = now.is_virtual && rule == HostRule::link_flap;
    const Severity severity =
        is_handover ? Severity::info : grade_rise(*rise.info, {rise.change.count, false, seconds});
    sorts[{rule, severity}].push_back(std::move(rise));
  }
  const HostEnd end{now.device, now.port};
  for (auto& [sort, rises] : sorts) {
    std::stable_sort(rises.begin(), rises.end(),
                     [](const ErrorRise& a, const ErrorRise& b) { return a.change.count > b.change.count; });
    HostFinding finding = host_finding(sort.first, sort.second, end);
    for (const ErrorRise& rise : rises) {
      finding.measurements.push_back({.at = end,
                                      .name = rise.name,
                                      .value = rise.change.count,
                                      .counter = rise.info,
                                      .is_lower_bound = !rise.change.exact(),
                                      .seconds = seconds});
    }
    finding.weight = static_cast<double>(rises.front().change.count);
    findings.push_back(std::move(finding));
  }
}

/// VFs come and go with the jobs that use them, and an adapter that was only renamed keeps its GUID.
void judge_vanished(const HostBaseline& before, const HostBaseline& now, HostFindings& findings) {
  std::map<std::string, std::optional<uint64_t>> names;
  std::set<uint64_t> guids;
  for (const BaselineEntry& entry : now.entries) {
    names[entry.device] = entry.guid;
    if (entry.guid) guids.insert(*entry.guid);
  }
  // Names close ranks at a boot, so then the name that is gone need not be the adapter that is.
  std::set<std::string> earlier_names;
  for (const BaselineEntry& entry : before.entries) earlier_names.insert(entry.device);
  const bool fewer = names.size() < earlier_names.size();
  for (const BaselineEntry& entry : before.entries) {
    if (!entry.port || entry.is_virtual || (entry.guid && guids.contains(*entry.guid))) continue;
    const auto heir = names.find(entry.device);
    if (heir != names.end() && !(fewer && entry.guid && heir->second)) continue;
    findings.push_back(host_finding(HostRule::adapter_gone, Severity::critical, {entry.device, entry.port},
                                    {{"node_guid", guid_text(entry.guid)}}));
  }
}

}  // namespace

HostBaseline baseline_of(const HostSnapshot& host) {
  HostBaseline baseline{host.time, host.boot_id};
  const auto add = [&](const HostDevice& device, std::optional<unsigned> port, const Counters& counters) {
    baseline.entries.push_back({device.name,
                                port,
                                device.guid,
                                device.is_virtual() || !device.carries_data(),
                                {},
                                error_sample(counters),
                                device.driver.value_or("")});
  };
  for (const HostDevice& device : host.devices) {
    add(device, std::nullopt, device.carries_data() ? device.counters : Counters());
    for (const HostPort& port : device.ports) {
      add(device, port.number, port.role == PortRole::data ? port.counters : Counters());
      if (port.role != PortRole::data) continue;
      baseline.entries.back().carrier_losses = port.carrier_losses;
      if (port.ethernet) baseline.entries.back().links = link_samples(*port.ethernet);
    }
  }
  return baseline;
}

bool rebooted_between(const HostBaseline& before, const HostBaseline& now) {
  return before.boot_id && now.boot_id && before.boot_id != now.boot_id;
}

HostFindings judge_history(const HostBaseline& before, const HostBaseline& now) {
  HostFindings findings;
  judge_vanished(before, now, findings);
  const auto seconds = seconds_between(before.time, now.time);
  const EarlierEntries earlier(before, now);
  for (const BaselineEntry& entry : now.entries) {
    const BaselineEntry* then = earlier.find(entry);
    if (then != nullptr) judge_rises(*then, entry, seconds, findings);
  }
  return findings;
}

HostFindings judge_ethernet_history(const HostBaseline& before, const HostBaseline& now,
                                    const HostSnapshot& host) {
  HostFindings findings;
  const EarlierEntries earlier(before, now);
  std::set<std::string> seen;  // Two devices may lead to one bond.
  for (const HostDevice& device : host.devices) {
    for (const HostPort& port : device.ports) {
      const BaselineEntry* then = earlier.find({port.device, port.number, device.guid});
      if (then == nullptr || !port.ethernet) continue;
      for (const EthernetLink& link : port.ethernet->links) {
        const auto sample = then->links.find(link.netdev);
        if (sample == then->links.end() || !seen.insert(link.netdev).second) continue;
        const HostFindings found =
            judge_link_interval({port, link, sample->second, seconds_between(before.time, now.time),
                                 then->carrier_losses && port.carrier_losses > then->carrier_losses});
        findings.insert(findings.end(), found.begin(), found.end());
      }
    }
  }
  return findings;
}

LinkSamples without_pauses(const LinkSamples& links) {
  LinkSamples errors;
  for (const auto& [netdev, sample] : links) {
    for (const EthernetSample::Entry& counter : sample.entries()) {
      if (counter.known && is_error(describe(counter.key.counter).info.symptom))
        errors[netdev].set(counter.key, counter.value);
    }
  }
  return errors;
}

void carry_over_unread(const HostBaseline& before, HostBaseline& now) {
  const EarlierEntries earlier(before, now);
  for (BaselineEntry& entry : now.entries) {
    const BaselineEntry* then = earlier.find(entry);
    if (then == nullptr) continue;
    if (!entry.guid) entry.guid = then->guid;
    if (!entry.carrier_losses) entry.carrier_losses = then->carrier_losses;
    for (const HostSample::Entry& counter : then->errors.entries()) {
      if (counter.known && !entry.errors[counter.key])
        entry.errors.set(counter.key, counter.value, counter.saturated);
    }
    for (const auto& [netdev, sample] : without_pauses(then->links)) {
      for (const EthernetSample::Entry& counter : sample.entries()) {
        if (!entry.links[netdev][counter.key]) entry.links[netdev].set(counter.key, counter.value);
      }
    }
  }
}

}  // namespace rdmakit
