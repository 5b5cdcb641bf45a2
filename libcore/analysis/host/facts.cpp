#include "analysis/host/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace rdmakit {
namespace {

/// Of the Ethernet ports, or of those of a dedicated fabric such as InfiniBand.
struct LayerTally {
  size_t ports = 0;
  std::optional<double> slowest;
  std::optional<double> fastest;
};

LayerTally tally_layer(const std::vector<DataPort>& ports, bool ethernet) {
  LayerTally tally;
  for (const DataPort& each : ports) {
    if (each.port->is_ethernet() != ethernet) continue;
    const auto gbps = each.port->gbps();
    tally.slowest = tally.ports++ == 0 ? gbps : std::min(tally.slowest, gbps);
    tally.fastest = std::max(tally.fastest, gbps);
  }
  return tally;
}

const HostBaseline& no_baseline() {
  static const HostBaseline none;
  return none;
}

}  // namespace

std::string model_key(const HostDevice& device) {
  if (!device.board && !device.model && !device.pci_id) return {};
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device.pci_subsystem.value_or(""), device.driver.value_or(""),
                     device.board.value_or(""), device.model.value_or(""), device.pci_id.value_or(""),
                     device.is_virtual());
}

bool are_identical(const DataPort& a, const DataPort& b) {
  const auto identity = [](const DataPort& each) {
    const HostDevice& device = *each.device;
    return std::tie(device.driver, device.board, device.model, device.pci_id, device.pci_subsystem,
                    each.port->link_layer);
  };
  return identity(a) == identity(b) && a.device->is_virtual() == b.device->is_virtual();
}

HostFacts::HostFacts(const HostEvidence& evidence)
    : host(evidence.host),
      expected(evidence.expected),
      whole_host(host_place(evidence.name)),
      now(baseline_of(host)),
      before(evidence.before != nullptr ? *evidence.before : no_baseline()),
      earlier(before, now),
      seconds(before.entries.empty() ? std::nullopt : seconds_between(before.time, now.time)) {
  for (const HostDevice& device : host.devices) {
    for (const HostPort& port : device.ports) {
      if (port.role == PortRole::data) ports.push_back({&device, &port});
    }
    if (device.carries_data()) devices.push_back(&device);
  }
  // VFs do not stand in for a lost adapter, unless they are all that this container has.
  const bool only_optional =
      std::ranges::all_of(devices, [&](const HostDevice* device) { return is_optional(*device); });
  for (const DataPort& each : ports) {
    if ((is_optional(*each.device) && !only_optional) || !has_expected_layer(*each.port)) continue;
    candidates.push_back(each);
    if (each.port->active() && !is_too_slow(each)) counted.push_back(each);
  }
  find_link_intervals();
}

void HostFacts::find_link_intervals() {
  std::set<std::string> seen;  // Two devices may lead to one bond.
  for (const DataPort& each : ports) {
    const HostPort& port = *each.port;
    const BaselineEntry* then = earlier.find({port.device, port.number, each.device->guid});
    if (then == nullptr || !port.ethernet) continue;
    for (const EthernetLink& link : port.ethernet->links) {
      const auto sample = then->links.find(link.netdev);
      if (sample != then->links.end() && seen.insert(link.netdev).second)
        link_intervals.push_back({each, &link, then, &sample->second,
                                  then->carrier_losses && port.carrier_losses > then->carrier_losses});
    }
  }
}

const BaselineEntry& HostFacts::entry_of(const DataPort& port) const {
  return *std::ranges::find_if(now.entries, [&](const BaselineEntry& entry) {
    return entry.device == port.device->name && entry.port == port.port->number;
  });
}

std::optional<double> HostFacts::seconds_since(const BaselineEntry& then, std::string_view counter) const {
  return seconds ? std::optional(*seconds + then.age_of(counter)) : std::nullopt;
}

bool HostFacts::is_optional(const HostDevice& device) const {
  return device.is_virtual() && !is_named(device);
}

bool HostFacts::has_expected_layer(const HostPort& port) const {
  return !expected.link_layer || !port.link_layer || port.link_layer == expected.link_layer;
}

bool HostFacts::is_front_end(const DataPort& port) const {
  if (!port.port->is_ethernet() || !is_too_slow(port) || is_named(*port.device)) return false;
  bool beside_faster = false;
  for (const DataPort& other : counted) {
    if (other.port->gbps() < expected.gbps) continue;
    if (are_identical(port, other)) return false;
    beside_faster = true;
  }
  return beside_faster;
}

bool HostFacts::is_spare(const DataPort& port) const {
  std::optional<double> usual_gbps;
  for (const DataPort& other : counted) {
    if (are_identical(port, other)) usual_gbps = std::max(usual_gbps, other.exact_gbps());
  }
  // A slower model on the same link layer is the front end or the storage network.
  std::vector<DataPort> stand_ins = counted;
  std::erase_if(stand_ins, [&](const DataPort& other) {
    return other.port->link_layer == port.port->link_layer && !are_identical(port, other) &&
           other.exact_gbps() && other.exact_gbps() < usual_gbps;
  });
  return has_enough_without(port.port->is_ethernet(), stand_ins);
}

bool HostFacts::is_spare_adapter(bool ethernet) const {
  // It may be of the fastest model, for which a slower one cannot stand in.
  const auto fastest = tally_layer(counted, ethernet).fastest;
  std::vector<DataPort> stand_ins = counted;
  std::erase_if(stand_ins, [&](const DataPort& other) {
    return other.port->is_ethernet() == ethernet && other.exact_gbps() && other.exact_gbps() < fastest;
  });
  return has_enough_without(ethernet, stand_ins);
}

bool HostFacts::has_enough_without(bool ethernet, const std::vector<DataPort>& stand_ins) const {
  const unsigned wanted = expected.ports.value_or(0);
  if (wanted == 0) return false;
  const LayerTally fabric = tally_layer(stand_ins, false);
  const LayerTally lan = tally_layer(stand_ins, true);
  if (fabric.ports >= wanted) return true;
  // Where there are that many InfiniBand ports, the number may well mean those.
  if (!ethernet) return lan.ports >= wanted && tally_layer(candidates, false).ports < wanted;
  // The number may also include a front end, whose second port is often left without a cable.
  const bool lan_is_front_end = lan.ports <= fabric.ports && lan.fastest < fabric.slowest;
  return lan.ports >= wanted || (lan_is_front_end && stand_ins.size() >= wanted);
}

}  // namespace rdmakit
