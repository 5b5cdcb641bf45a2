#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/guid.hpp"
#include "model/link.hpp"

namespace rdmakit {

/// An InfiniBand port of this host, through which the fabric can be read.
struct LocalPort {
  std::string adapter;
  int number = 0;
  PortState state = PortState::unknown;
  bool link_up = false;
  /// IsSMDisabled: it cannot send subnet management packets, like a virtual function or a function that
  /// only manages NVLink.
  bool management_disabled = false;
  Guid guid = 0;

  std::string text() const;
};

/// The port that the user or the host's settings ask for. What is left out is chosen.
struct PortWish {
  std::string adapter;
  std::optional<int> number;
  std::string origin = "-C and -P";  ///< For messages.
};

/// In natural order.
std::vector<LocalPort> list_local_ports();
/// The best port that fits: active before merely cabled. One that cannot send subnet management packets
/// is taken only if its adapter is named. Throws Failure, with the remedy.
LocalPort choose_local_port(std::vector<LocalPort> ports, const PortWish& wish);

}  // namespace rdmakit
