#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/finding.hpp"

namespace rdmakit {

/// A port, or without one a whole device. An adapter that has no RDMA device goes by its PCI address.
struct HostEnd {
  std::string device;
  std::optional<unsigned> port;

  /// "mlx5_0/1".
  std::string label() const { return port ? device + "/" + std::to_string(*port) : device; }
  bool operator==(const HostEnd&) const = default;
};

using HostFinding = BasicFinding<HostEnd>;
using HostFindings = std::vector<HostFinding>;

/// In the order of the table.
enum class HostRule {
  port_silent,
  device_absent,
  too_few_ports,
  no_rdma_device,
  adapter_gone,
  port_down,
  port_disabled,
  no_subnet_manager,
  slow_port,
  slower_than_peers,
  front_end,
  rate_unknown,
  pcie_degraded,
  pcie_slot_limit,
  bond_degraded,
  ipoib_down,
  firmware_unexpected,
  firmware_mismatch,
  counter_stuck,
  bit_errors,
  link_flap,
  discards,
  config_errors,
  mtu_mismatch,
  pfc_mismatch,
  pause_storm,
  slow_host,
  slow_network,
  lossless_discards,
  crc_failures,
  fec_errors,
};

template <size_t Size>
constexpr std::array<const Rule*, Size> rule_pointers(const std::array<Rule, Size>& table) {
  std::array<const Rule*, Size> pointers{};
  for (size_t i = 0; i < Size; ++i) pointers[i] = &table[i];
  return pointers;
}

std::span<const Rule* const> host_rules();
const Rule& describe(HostRule rule);
HostRule rule_of(const HostFinding& finding);

struct HostReading {
  std::string name;
  Value value;
  Value limit;
};
/// A finding about one place, with what was measured there.
HostFinding host_finding(HostRule rule, Severity severity, const HostEnd& at,
                         std::vector<HostReading> readings = {});
/// The same for a rule of another table.
HostFinding host_finding(const Rule& rule, Severity severity, const HostEnd& at,
                         std::vector<HostReading> readings);

}  // namespace rdmakit
