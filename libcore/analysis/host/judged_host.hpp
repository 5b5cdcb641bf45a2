#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/host/rules.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// What the operator says that the host should have.
struct HostExpectations {
  std::optional<unsigned> ports;
  std::optional<double> gbps;
  std::optional<std::string> link_layer;  ///< As the kernel spells it.
  std::vector<std::string> firmware;      ///< Globs, of which one must match.
  /// Devices that were asked for by name. Such a VF is in use, and is judged like any adapter.
  std::set<std::string> named_devices;
  /// Devices and ports that were asked for and are not there.
  std::vector<std::string> absent;
};

struct DataPort {
  const HostDevice* device = nullptr;
  const HostPort* port = nullptr;

  HostEnd end() const { return {port->device, port->number}; }
  /// Its rate, if that is sure enough to be held against it.
  std::optional<double> exact_gbps() const {
    return port->rate_trust == RateTrust::exact ? port->gbps() : std::nullopt;
  }
};

/// The same for identical adapters; empty where nothing says what the adapter is.
std::string model_key(const HostDevice& device);
/// Ports of identical adapters, with the same link layer.
bool are_identical(const DataPort& a, const DataPort& b);

/// What the rules look at: a host's data ports, and how they stand to the expectations. It refers to both.
class JudgedHost {
 public:
  JudgedHost(const HostSnapshot& snapshot, const HostExpectations& expectations);

  const HostSnapshot& host;
  const HostExpectations& expected;
  std::vector<const HostDevice*> devices;  ///< Those that carry data.
  std::vector<DataPort> ports;
  /// The ports that could count towards --expect-ports, and those of them that do.
  std::vector<DataPort> candidates;
  std::vector<DataPort> counted;

  /// A VF that nobody asked for, and that may well be idle.
  bool is_optional(const HostDevice& device) const;
  bool has_expected_layer(const HostPort& port) const;
  bool is_too_slow(const DataPort& port) const {
    return port.exact_gbps() && port.exact_gbps() < expected.gbps;
  }
  /// A slow Ethernet port beside faster adapters of another kind.
  bool is_front_end(const DataPort& port) const;
  /// Whether the host has its expected ports without this one, and without counting a lesser one in its
  /// place.
  bool is_spare(const DataPort& port) const;
  /// The same for an adapter of which nothing is known but whether it is for Ethernet.
  bool is_spare_adapter(bool ethernet) const;

 private:
  bool has_enough_without(bool ethernet, const std::vector<DataPort>& stand_ins) const;
};

}  // namespace rdmakit
