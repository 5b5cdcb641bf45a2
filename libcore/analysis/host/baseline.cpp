#include "analysis/host/baseline.hpp"

#include "model/host/traffic.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {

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
      const auto sent = traffic_total(port.counters, Traffic::tx_bytes);
      const auto received = traffic_total(port.counters, Traffic::rx_bytes);
      if (sent && received) baseline.entries.back().bytes = *sent + *received;
      if (port.ethernet) baseline.entries.back().links = link_samples(*port.ethernet);
    }
  }
  return baseline;
}

bool rebooted_between(const HostBaseline& before, const HostBaseline& now) {
  return before.boot_id && now.boot_id && before.boot_id != now.boot_id;
}

EarlierEntries::EarlierEntries(const HostBaseline& before, const HostBaseline& now) {
  if (rebooted_between(before, now)) return;
  for (const BaselineEntry& entry : before.entries) entries_[{entry.device, entry.port}] = &entry;
}

const BaselineEntry* EarlierEntries::find(const BaselineEntry& now) const {
  const auto found = entries_.find({now.device, now.port});
  if (found == entries_.end()) return nullptr;
  const bool replaced = now.guid && found->second->guid && now.guid != found->second->guid;
  return replaced ? nullptr : found->second;
}

std::vector<ErrorRise> rises_between(const BaselineEntry& before, const BaselineEntry& now) {
  std::vector<ErrorRise> rises = error_rises({&before.errors, now.errors}, now.driver);
  if (!before.carrier_losses || !now.carrier_losses) return rises;
  // A netdev's count falls only when the netdev is made anew, which says nothing of the link.
  const Change losses = change_between(CounterReading{*before.carrier_losses}, {*now.carrier_losses});
  if (losses.count > 0 && !losses.cleared_from)
    rises.push_back({"carrier_down_count", &describe(PortCounter::link_downed).info, losses});
  return rises;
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
