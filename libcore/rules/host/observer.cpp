#include "rules/host/observer.hpp"

#include <algorithm>

#include "analysis/host/baseline.hpp"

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
  // The first port's traffic proves a repair of the adapter as a whole.
  const auto found = std::ranges::find(device->ports, place.port().value_or(1), &HostPort::number);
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
  if (port != nullptr && rule.needs == Needs::addresses) return port->has_address.has_value();
  if (port != nullptr && rule.needs == Needs::modules)
    return port->ethernet && std::ranges::any_of(port->ethernet->links, [](const EthernetLink& link) {
             return link.module.has_value();
           });
  // A port that is down has no rate or settings to judge.
  return port != nullptr && port->state_code && (port->active() || rule.kind != FindingKind::degraded);
}

LinkReading read_link(const HostFacts& facts, const Places& ends) {
  const HostPort* port = ends.empty() ? nullptr : port_at(facts, ends[0]);
  if (port == nullptr || !port->state_code) return {};
  const auto is_down = [](const HostPort& each) { return each.state() == PortState::down; };
  // A cable is no remedy for a fault of the adapter as a whole.
  const bool is_of_link = ends[0].port().has_value();
  const auto has_lost_link = [](const BondMember& member) { return member.has_link == false; };
  if (is_of_link && port->active() && port->bond && std::ranges::any_of(port->bond->members, has_lost_link))
    return {.is_down = true, .is_down_alone = true};
  if (is_down(*port)) {
    const auto others =
        std::ranges::count_if(facts.ports, [&](DataPort each) { return !is_down(*each.port); });
    return {.is_down = true, .is_down_alone = is_of_link && (others > 0 || facts.ports.size() == 1)};
  }
  const auto is_own = [&](const BaselineEntry& each) {
    return each.device == port->device && each.port == port->number;
  };
  const auto now = std::ranges::find_if(facts.now.entries, is_own);
  if (now == facts.now.entries.end() || port->errors_are_partial) return {};
  LinkReading reading{.was_read = true, .has_restarted = rebooted_between(facts.before, facts.now)};
  reading.was_replaced = ends[0].guid() && ends[0].guid() != now->guid && is_new_adapter(facts, now->guid);
  if (const BaselineEntry* last = facts.earlier.find_of_any_boot(*now); last != nullptr && is_of_link) {
    const bool are_known = !last->module_serials.empty() && !now->module_serials.empty();
    reading.was_replaced = reading.was_replaced || (are_known && last->module_serials != now->module_serials);
  }
  const BaselineEntry* before = facts.earlier.find(*now);
  const auto seconds = before != nullptr ? facts.seconds_since(*before) : std::nullopt;
  const auto is_blind = [](const Counter& counter) {
    return counter.saturated && tells_of_the_cable(counter.symptom());
  };
  if (!seconds || std::ranges::any_of(port->counters, is_blind)) return reading;
  reading.bytes = traffic_between(before->bytes, now->bytes).value_or(0);
  reading.period = Seconds(*seconds);
  return reading;
}

bool is_expected_here(const HostExpectations& expected, const Rule& rule) {
  if (rule.kind == FindingKind::config) return !expected.firmware.empty();
  return rule.kind == FindingKind::missing ? expected.ports.has_value() : expected.gbps.has_value();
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

Observer host_observer(const HostFacts& facts, HostReach reach) {
  const auto could_see = [&facts, reach](const Rule& rule, const FaultPart& part) {
    const bool is_whole = reach.is_whole;
    if (rule.needs == Needs::expectations && reach.is_shared && !is_expected_here(facts.expected, rule))
      return false;
    if (rule.needs == Needs::chassis &&
        !std::ranges::all_of(facts.host.gpus.paths, &GpuPath::bridges_were_read))
      return false;
    // What is about several adapters is judged with all of them.
    if (!part.members.empty() && rule.kind == FindingKind::config) return is_whole;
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
