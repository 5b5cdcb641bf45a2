#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "model/guid.hpp"
#include "model/host/counter.hpp"
#include "model/link.hpp"
#include "model/problem.hpp"

namespace rdmakit {

/// What a port's rate file says: "200 Gb/sec (2X NDR)".
struct PortRate {
  double gbps = 0;
  std::optional<unsigned> width;
  std::optional<LinkSpeed> speed;

  double bytes_per_second() const { return gbps * 1e9 / 8; }
};

enum class CounterSource { none, sysfs, netlink };

/// One port of an RDMA device on this host. Whatever was not read is absent.
struct HostPort {
  std::string device;
  unsigned number = 1;

  std::optional<unsigned> state_code;
  std::optional<unsigned> physical_state_code;
  std::optional<PortRate> reported_rate;
  std::optional<std::string> link_layer;
  std::optional<std::string> netdev;
  std::optional<uint64_t> guid;
  std::optional<unsigned> lid;
  std::optional<unsigned> sm_lid;
  /// Times that the netdev lost its carrier. On Ethernet, link_downed does not count those.
  std::optional<uint64_t> carrier_losses;

  Counters counters;
  CounterSource counter_source = CounterSource::none;

  /// "mlx5_0/1".
  std::string label() const;
  PortState state() const { return port_state_from_code(state_code.value_or(0)); }
  PhysicalState physical_state() const { return physical_state_from_code(physical_state_code.value_or(0)); }
  bool active() const { return state() == PortState::active || state() == PortState::active_defer; }
  /// Nothing where the kernel prints a mere placeholder: on a port that is down, or a rate of 0.
  std::optional<PortRate> rate() const;
  std::optional<double> gbps() const;
};

enum class PciFunction { physical, virtual_function, subfunction };
/// "PF", "VF" or "SF".
std::string_view to_string(PciFunction function);

struct PcieLink {
  std::optional<double> gigatransfers;  ///< Per second and lane.
  std::optional<unsigned> width;
};
/// "Gen4 x16"; empty if nothing is known.
std::string to_string(const PcieLink& link);

struct HostDevice {
  std::string name;
  std::optional<std::string> driver;
  unsigned port_count = 0;  ///< Including the ports that were not selected.

  std::optional<std::string> firmware;
  std::optional<std::string> board;
  std::optional<std::string> model;
  std::optional<uint64_t> guid;
  std::optional<std::string> description;
  std::optional<std::string> pci_address;
  std::optional<std::string> pci_id;  ///< Vendor and device: "15b3:1021".
  std::optional<PciFunction> function;
  std::optional<std::string> parent_pci_address;  ///< Of a VF's physical function.
  std::optional<unsigned> numa_node;
  PcieLink pcie;
  PcieLink pcie_capability;

  Counters counters;  ///< Those of the whole device.
  std::vector<HostPort> ports;

  bool is_virtual() const { return function && *function != PciFunction::physical; }
  /// Its PCIe link is slower or narrower than the adapter can do.
  bool pcie_downgraded() const;
};

struct HostSnapshot {
  std::optional<std::string> host;  ///< If it is not this one.
  WallTime time;
  std::optional<std::string> boot_id;
  std::vector<HostDevice> devices;
  Problems problems;
};

std::vector<const HostPort*> all_ports(const HostSnapshot& host);

/// "DEVICE[/PORT]: `what`", located for programs too.
Problem host_problem(const std::string& device, std::optional<unsigned> port, std::string_view what);

}  // namespace rdmakit
