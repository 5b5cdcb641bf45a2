#include "rules/host/observer.hpp"

#include <algorithm>

#include "analysis/host/baseline.hpp"
#include "model/delta.hpp"

namespace rdmakit {
namespace {

/// An adapter that was renamed keeps its GUID, and one that was replaced its name.
const HostDevice* device_at(const HostFacts& facts, const Place& place) {
  const auto& devices = facts.host.devices;
  auto found = std::ranges::find(devices, place.device(), &HostDevice::name);
  if (place.guid() && (found == devices.end() || found->guid != place.guid())) {
    const auto renamed = std::ranges::find(devices, place.guid(), &HostDevice::guid);
    if (renamed != devices.end()) found = renamed;
  }
  return found != devices.end() ? &*found : nullptr;
}

/// Names close ranks at a boot, so another adapter under that name may be no new one.
bool is_new_adapter(const HostFacts& facts, std::optional<Guid> guid) {
  return guid && std::ranges::count(facts.before.entries, guid, &BaselineEntry::guid) == 0;
}

const HostPort* port_at(const HostFacts& facts, const Place& place) {
  const HostDevice* device = device_at(facts, place);
  if (device == nullptr) return nullptr;
  const auto found = std::ranges::find(device->ports, place.port().value_or(0), &HostPort::number);
  return found != device->ports.end() ? &*found : nullptr;
}

bool could_see_at(const HostFacts& facts, bool is_whole, const Rule& rule, const Place& place) {
  const HostDevice* device = device_at(facts, place);
  // What was wrong with an adapter's name or address is over when nothing has that name any more.
  if (device == nullptr) return is_whole && !place.guid() && rule.needs != Needs::counters;
  const bool is_another = place.guid() && device->guid && device->guid != place.guid();
  if (is_another && rule.kind == FindingKind::missing && !is_new_adapter(facts, device->guid)) return false;
  if (!place.port()) return true;
  const HostPort* port = port_at(facts, place);
  // A port that is down has no rate or settings to judge.
  return port != nullptr && port->state_code && (port->active() || rule.kind != FindingKind::degraded);
}

LinkReading read_link(const HostFacts& facts, const Places& ends) {
  const HostPort* port = ends.empty() ? nullptr : port_at(facts, ends[0]);
  if (port == nullptr || !port->state_code) return {};
  const auto is_down = [](const HostPort& each) { return each.state() == PortState::down; };
  if (is_down(*port)) {
    const auto others =
        std::ranges::count_if(facts.ports, [&](DataPort each) { return !is_down(*each.port); });
    return {.is_down = true, .is_down_alone = others > 0 || facts.ports.size() == 1};
  }
  const auto is_own = [&](const BaselineEntry& each) {
    return each.device == port->device && each.port == port->number;
  };
  const auto now = std::ranges::find_if(facts.now.entries, is_own);
  if (now == facts.now.entries.end() || port->errors_are_partial) return {};
  LinkReading reading{.was_read = true, .has_restarted = rebooted_between(facts.before, facts.now)};
  reading.was_replaced = ends[0].guid() && ends[0].guid() != now->guid && is_new_adapter(facts, now->guid);
  const BaselineEntry* before = EarlierEntries(facts.before, facts.now).find(*now);
  if (before == nullptr || !before->bytes || !now->bytes || !facts.seconds) return reading;
  const Change traffic = change_between(CounterReading{*before->bytes}, {*now->bytes});
  reading.bytes = traffic.exact() ? static_cast<double>(traffic.count) : 0;
  reading.period = Seconds(*facts.seconds);
  return reading;
}

}  // namespace

void follow_renames(Faults& faults, const HostFacts& facts) {
  for (Fault& fault : faults) {
    for (FaultPart& part : fault.parts) {
      for (Place& end : part.ends) {
        const HostDevice* device = device_at(facts, end);
        if (device == nullptr || device->name == end.device() || fault.closed) continue;
        // Another function of the adapter has had its name all along.
        const auto is_it = [&](const BaselineEntry& entry) {
          return entry.device == device->name && entry.guid == device->guid;
        };
        if (std::ranges::none_of(facts.before.entries, is_it))
          end = device_place(facts.whole_host, device->name, device->guid).at_port(end.port());
      }
    }
  }
}

Observer host_observer(const HostFacts& facts, bool is_whole) {
  const auto could_see = [&facts, is_whole](const Rule& rule, const FaultPart& part) {
    // A run that names some adapters and expects nothing has not counted the ports.
    if (part.ends.empty())
      return is_whole || facts.expected.ports || facts.expected.gbps || facts.expected.link_layer ||
             !facts.expected.firmware.empty();
    return std::ranges::all_of(part.ends,
                               [&](const Place& end) { return could_see_at(facts, is_whole, rule, end); });
  };
  return {could_see, [&facts](const Places& ends) { return read_link(facts, ends); }};
}

}  // namespace rdmakit
