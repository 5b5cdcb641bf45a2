#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// An InfiniBand port of this host, through which the fabric can be read.
struct LocalPort {
  std::string adapter;
  int number = 0;
  PortState state = PortState::unknown;
  bool link_up = false;
  /// IsSMDisabled: it cannot send subnet management packets, like a virtual function or a port with planes.
  bool management_disabled = false;
  Guid guid = 0;
  bool manages_nvlink = false;  ///< It leads to the host's own NVLink switches.
  bool may_have_planes = false;
  /// The subnet's prefix and its manager's LID. Ports that differ in these are probably on different subnets.
  std::pair<uint64_t, unsigned> subnet_hint;
  /// For a port with planes: the plane, on a device of its own, that sends its subnet management packets.
  std::string smi_adapter;
  int smi_number = 0;

  bool has_smi() const { return !smi_adapter.empty(); }
  bool is_active() const { return state >= PortState::armed; }
  std::string text() const;
  /// The port that sends its subnet management packets: that plane, or else itself.
  LocalPort for_smps() const;
};

/// The ports that the user or the host's settings ask for. What is left out is chosen.
struct PortWish {
  std::string adapters;  ///< With commas between them.
  std::optional<int> number;
  std::string origin = "-C and -P";  ///< For messages.

  bool is_empty() const { return adapters.empty() && !number; }
};

/// In natural order.
std::vector<LocalPort> list_local_ports();
/// The ports to try, active ones first. A wish gives the best port of each adapter that it names. Without
/// one, all come that have a link, but for NVLink's and those that can never send subnet management packets.
/// Throws Failure, with the remedy, if none is left.
std::vector<LocalPort> choose_local_ports(const std::vector<LocalPort>& ports, const PortWish& wish);
/// Throws Failure with the command that makes the SMI device, if the port needs one and has none.
void require_smi(const LocalPort& port);

}  // namespace rdmakit
