#include "analysis/host/baseline.hpp"

#include <algorithm>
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
    baseline.entries.back().pcie_errors = device.pcie_errors;
    for (const HostPort& port : device.ports) {
      add(device, port.number, port.role == PortRole::data ? port.counters : Counters());
      if (port.role != PortRole::data) continue;
      BaselineEntry& entry = baseline.entries.back();
      entry.carrier_losses = port.carrier_losses;
      const auto both_ways = [&](Traffic out, Traffic in) {
        const auto sent = traffic_total(port.counters, out);
        const auto received = traffic_total(port.counters, in);
        return sent && received ? std::optional(*sent + *received) : std::nullopt;
      };
      entry.bytes = both_ways(Traffic::tx_bytes, Traffic::rx_bytes);
      entry.packets = both_ways(Traffic::tx_packets, Traffic::rx_packets);
      entry.was_active = port.active();
      entry.had_address = port.has_address == true;
      if (!port.ethernet) continue;
      entry.links = link_samples(*port.ethernet);
      const auto& links = port.ethernet->links;
      if (std::ranges::all_of(
              links, [](const EthernetLink& link) { return link.module && !link.module->serial.empty(); })) {
        for (const EthernetLink& link : links)
          entry.module_serials += link.module.value_or(Module()).serial + ";";
      }
    }
  }
  return baseline;
}

bool rebooted_between(const HostBaseline& before, const HostBaseline& now) {
  return before.boot_id && now.boot_id && before.boot_id != now.boot_id;
}

EarlierEntries::EarlierEntries(const HostBaseline& before, const HostBaseline& now)
    : has_rebooted_(rebooted_between(before, now)) {
  for (const BaselineEntry& entry : before.entries) entries_[{entry.device, entry.port}] = &entry;
}

const BaselineEntry* EarlierEntries::find_of_any_boot(const BaselineEntry& now) const {
  const auto found = entries_.find({now.device, now.port});
  if (found == entries_.end()) return nullptr;
  const bool replaced = now.guid && found->second->guid && now.guid != found->second->guid;
  return replaced ? nullptr : found->second;
}

std::optional<double> traffic_between(std::optional<uint64_t> before, std::optional<uint64_t> now) {
  if (!before || !now) return std::nullopt;
  const Change traffic = change_between(CounterReading{*before}, {*now});
  return traffic.exact() ? std::optional(static_cast<double>(traffic.count)) : std::nullopt;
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

std::vector<ErrorRise> totals_of(const BaselineEntry& now, const BaselineEntry* last_boot) {
  HostSample start;
  for (const HostSample::Entry& counter : now.errors.entries()) {
    const bool is_kept = last_boot != nullptr && last_boot->errors[counter.key] == counter.value;
    start.set(counter.key, is_kept ? counter.value : 0);
  }
  std::vector<ErrorRise> totals = rises_between({.carrier_losses = 0, .errors = start}, now);
  // A link counts many errors of its signal while it trains, but passes no frame then. And without any, the
  // frames were damaged elsewhere.
  const CounterInfo& crc = describe(EthernetCounter::crc_errors).info;
  for (const auto& [netdev, sample] : now.links) {
    const auto frames = sample[{EthernetCounter::crc_errors}];
    if (frames && sample[{EthernetCounter::symbol_errors}] != 0U)
      totals.push_back({std::string(crc.name), &crc, {*frames}});
  }
  return totals;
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

void note_losses(const HostBaseline& before, HostBaseline& now) {
  constexpr std::chrono::minutes longest_break{15};
  const EarlierEntries earlier(before, now);
  for (BaselineEntry& entry : now.entries) {
    const BaselineEntry* then = earlier.find_of_any_boot(entry);
    if (then == nullptr) continue;
    if (then->losses && now.time - then->losses->span.until < recent_past) entry.losses = then->losses;
    if (earlier.find(entry) == nullptr) continue;
    uint64_t count = 0;
    for (const ErrorRise& rise : rises_between(*then, entry)) {
      if (rise.info->blame != Blame::port) count = std::max(count, rise.change.count);
    }
    if (count == 0) continue;
    const bool goes_on = entry.losses && before.time - entry.losses->span.until < longest_break;
    const LossSpell start = entry.losses && goes_on ? *entry.losses : LossSpell{{before.time, before.time}};
    entry.losses = LossSpell{{start.span.from, now.time}, start.count + count};
  }
}

void forget_use(HostBaseline& baseline, const Places& ports) {
  for (BaselineEntry& entry : baseline.entries) {
    const auto is_it = [&](const Place& port) {
      return port.device() == entry.device && port.port() == entry.port;
    };
    if (std::ranges::any_of(ports, is_it)) entry.was_active = entry.had_address = false;
  }
}

void carry_over_unread(const HostBaseline& before, HostBaseline& now) {
  const EarlierEntries earlier(before, now);
  const double seconds = seconds_between(before.time, now.time).value_or(0);
  for (BaselineEntry& entry : now.entries) {
    const BaselineEntry* then = earlier.find_of_any_boot(entry);
    if (then == nullptr) continue;
    entry.was_active = entry.was_active || then->was_active;
    entry.had_address = entry.had_address || then->had_address;
    if (entry.module_serials.empty()) entry.module_serials = then->module_serials;
    if (earlier.find(entry) == nullptr) continue;
    const auto grow_older = [&](std::string_view name) {
      entry.counter_ages[std::string(name)] = then->age_of(name) + seconds;
    };
    if (!entry.guid) entry.guid = then->guid;
    if (!entry.carrier_losses) entry.carrier_losses = then->carrier_losses;
    if (!entry.pcie_errors) entry.pcie_errors = then->pcie_errors;
    for (const HostSample::Entry& counter : then->errors.entries()) {
      if (!counter.known || entry.errors[counter.key]) continue;
      entry.errors.set(counter.key, counter.value, counter.saturated);
      grow_older(counter.key.name);
    }
    for (const auto& [netdev, sample] : without_pauses(then->links)) {
      for (const EthernetSample::Entry& counter : sample.entries()) {
        if (entry.links[netdev][counter.key]) continue;
        entry.links[netdev].set(counter.key, counter.value);
        grow_older(describe(counter.key.counter).info.name);
      }
    }
  }
}

}  // namespace rdmakit
