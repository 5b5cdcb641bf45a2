#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "model/guid.hpp"
#include "model/host/counter.hpp"
#include "model/host/ethernet.hpp"
#include "model/host/gid.hpp"
#include "model/host/gpus.hpp"
#include "model/host/pci_ids.hpp"
#include "model/host/pcie.hpp"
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

/// What a port is for. Only data ports carry the host's workloads.
enum class PortRole { data, management, representor };
std::string_view to_string(PortRole role);

/// How far the rate that a driver reports can be believed.
enum class RateTrust {
  exact,
  unconfirmed,  ///< It may be true, or a filler or a ceiling. It is shown, and nothing is held against it.
  made_up,
};

struct BondMember {
  std::string name;
  std::optional<bool> has_link;
  std::optional<unsigned> aggregator;  ///< With LACP.
};

struct Bond {
  std::string name;
  std::vector<BondMember> members;
  /// With LACP: the aggregator that carries the traffic, and how many members it has.
  std::optional<unsigned> aggregator;
  std::optional<unsigned> aggregated;
};

struct InterfaceState {
  bool enabled = true;  ///< Somebody has set it up.
  bool running = false;
};

/// An IPv4 subnet that an interface is on.
struct Subnet {
  std::string text;  ///< "192.0.2.0/24".
  /// With the kernel's defaults, an interface answers ARP requests for the addresses of all others too.
  bool answers_for_others = false;
  GidRange range;
};

/// One port of an RDMA device on this host. Whatever was not read is absent.
struct HostPort {
  std::string device;
  unsigned number = 1;
  PortRole role = PortRole::data;

  std::optional<unsigned> state_code;
  std::optional<unsigned> physical_state_code;
  std::optional<PortRate> reported_rate;
  RateTrust rate_trust = RateTrust::exact;
  std::optional<double> netdev_gbps;  ///< Read only where it is truer than the reported rate.
  std::optional<std::string> link_layer;
  std::optional<std::string> netdev;
  std::optional<uint64_t> guid;
  std::optional<unsigned> lid;
  std::optional<unsigned> sm_lid;
  /// Times that the netdev lost its carrier. On Ethernet, link_downed does not count those.
  std::optional<uint64_t> carrier_losses;
  std::optional<bool> had_link;  ///< Since the boot, for an Ethernet port that is down.
  std::optional<Bond> bond;      ///< The one that its netdev is, or is a member of.
  std::optional<InterfaceState> ipoib;

  Counters counters;
  CounterSource counter_source = CounterSource::none;
  bool errors_are_partial = false;  ///< It has error counters that were not read.

  std::optional<Ethernet> ethernet;
  std::optional<GidTable> gids;
  /// Whether an active RoCE port has a configured address. Nothing if its interface is in another namespace.
  std::optional<bool> has_address;
  bool has_fallback_address = false;  ///< It asked for one, got none, and took one in 169.254.0.0/16.
  std::vector<Subnet> subnets;
  bool is_iwarp = false;  ///< Read with the GIDs, which on iWARP are no IP addresses.

  /// "mlx5_0/1".
  std::string label() const;
  PortState state() const { return port_state_from_code(state_code.value_or(0)); }
  PhysicalState physical_state() const { return physical_state_from_code(physical_state_code.value_or(0)); }
  bool active() const { return state() == PortState::active || state() == PortState::active_defer; }
  bool is_infiniband() const { return link_layer == "InfiniBand"; }
  bool is_ethernet() const { return link_layer == "Ethernet"; }
  bool is_roce() const { return is_ethernet() && !is_iwarp; }
  /// Nothing where the kernel prints a mere placeholder: on a port that is down, a rate of 0, or one that the
  /// driver made up.
  std::optional<PortRate> rate() const;
  std::optional<double> gbps() const;
};

enum class PciFunction { physical, virtual_function, subfunction };
/// "PF", "VF" or "SF".
std::string_view to_string(PciFunction function);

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
  std::optional<std::string> pci_id;         ///< Vendor and device: "15b3:1021".
  std::optional<std::string> pci_subsystem;  ///< Tells apart the cards that share a chip.
  std::optional<PciFunction> function;
  std::optional<std::string> parent_pci_address;  ///< Of a VF's physical function.
  bool in_guest = false;                          ///< A VF that was given to this virtual machine.
  std::optional<unsigned> numa_node;
  PcieLink pcie;
  PcieLink pcie_capability;
  std::vector<PcieHop> pcie_path;  ///< From its own link up to the root's.
  std::optional<PcieErrors> pcie_errors;

  Counters counters;  ///< Those of the whole device.
  std::vector<HostPort> ports;

  /// A VF or subfunction of an adapter that is here too. A guest's VF is the guest's adapter.
  bool is_virtual() const { return function && *function != PciFunction::physical && !in_guest; }
  /// False if all of its ports have another role.
  bool carries_data() const;
  /// Its own PCIe link is slower or narrower than both ends can do.
  bool pcie_downgraded() const { return !pcie_path.empty() && pcie_path.front().is_degraded(); }
};

/// A PCI function that should have an RDMA device, and has none.
struct BareAdapter {
  std::string pci_address;
  AdapterKind kind = AdapterKind::infiniband;
  std::optional<std::string> driver;
  bool may_be_in_namespace = false;  ///< Another network namespace may own its device.
};

struct HostSnapshot {
  std::optional<std::string> host;  ///< If it is not this one.
  WallTime time;
  std::optional<std::string> boot_id;
  std::vector<HostDevice> devices;
  Problems problems;
  std::vector<BareAdapter> bare_adapters;
  GpuAccess gpus;
  std::optional<double> uptime_seconds;

  /// As in a container. Elsewhere VFs come and go with the pods.
  bool has_only_vfs() const;
};

std::vector<const HostPort*> all_ports(const HostSnapshot& host);

/// "DEVICE[/PORT]: `what`", located for programs too.
Problem host_problem(const std::string& device, std::optional<unsigned> port, std::string_view what);

}  // namespace rdmakit
