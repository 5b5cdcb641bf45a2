#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/host/baseline.hpp"
#include "analysis/host/evidence.hpp"
#include "model/place.hpp"

namespace rdmakit {

struct DataPort {
  const HostDevice* device = nullptr;
  const HostPort* port = nullptr;

  /// Its rate, if that is sure enough to be held against it.
  std::optional<double> exact_gbps() const {
    return port->rate_trust == RateTrust::exact ? port->gbps() : std::nullopt;
  }
};

/// The same for identical adapters; empty where nothing says what the adapter is.
std::string model_key(const HostDevice& device);

/// Ports of identical adapters, with the same link layer.
bool are_identical(const DataPort& a, const DataPort& b);

/// One physical Ethernet port between two checks.
struct LinkInterval {
  DataPort owner;
  const EthernetLink* link = nullptr;
  const BaselineEntry* then = nullptr;  ///< Of the owner.
  const EthernetSample* before = nullptr;
  bool lost_carrier = false;  ///< A link counts errors while it goes down and comes up.
};

/// What the rules may look up: a host's data ports, and how they stand to the expectations and to the last
/// check. It refers to the evidence.
class HostFacts {
 public:
  explicit HostFacts(const HostEvidence& evidence);

  const HostSnapshot& host;
  const HostExpectations& expected;
  const Place whole_host;
  std::vector<const HostDevice*> devices;  ///< Those that carry data.
  std::vector<DataPort> ports;
  /// The ports that could count towards --expect-ports, and those of them that do.
  std::vector<DataPort> candidates;
  std::vector<DataPort> counted;

  const HostBaseline now;
  // These are empty without an earlier check.
  const HostBaseline& before;
  const EarlierEntries earlier;
  std::optional<double> seconds;
  std::vector<LinkInterval> link_intervals;

  Place place(const HostDevice& device) const { return device_place(whole_host, device.name, device.guid); }
  Place place(const DataPort& port) const { return place(*port.device).at_port(port.port->number); }
  Place place(const BaselineEntry& entry) const {
    return device_place(whole_host, entry.device, entry.guid).at_port(entry.port);
  }

  /// What the present check will remember of the port.
  const BaselineEntry& entry_of(const DataPort& port) const;
  /// Since that counter, or else the entry as a whole, was last read.
  std::optional<double> seconds_since(const BaselineEntry& then, std::string_view counter = {}) const;

  /// Its network may not be set up yet.
  bool is_booting() const {
    constexpr double time_to_set_up = 600;
    return host.uptime_seconds && *host.uptime_seconds < time_to_set_up;
  }
  bool is_named(const HostDevice& device) const { return expected.named_devices.contains(device.name); }
  /// A VF that nobody asked for, and that may well be idle.
  bool is_optional(const HostDevice& device) const;
  bool has_expected_layer(const HostPort& port) const;
  bool is_too_slow(const DataPort& port) const {
    return port.exact_gbps() && port.exact_gbps() < expected.gbps;
  }
  /// A slow Ethernet port beside faster adapters of another kind, unless it was asked for by name.
  bool is_front_end(const DataPort& port) const;
  /// Whether the host has its expected ports without this one, and without counting a lesser one in its
  /// place.
  bool is_spare(const DataPort& port) const;
  /// The same for an adapter of which nothing is known but whether it is for Ethernet.
  bool is_spare_adapter(bool ethernet) const;

 private:
  void find_link_intervals();
  bool has_enough_without(bool ethernet, const std::vector<DataPort>& stand_ins) const;
};

}  // namespace rdmakit
