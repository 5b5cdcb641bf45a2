#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "model/fleet/fleet.hpp"

namespace rdmakit {

/// Hosts that were built alike. A position is one port of the adapter in one slot.
struct HostType {
  struct Member {
    const FleetHost* host = nullptr;
    std::vector<const FleetPort*> ports;  ///< By position. Null where it lacks the adapter.
    std::vector<const FleetPort*> extra;

    bool lacks_some() const { return std::ranges::count(ports, nullptr) > 0; }
  };

  /// For each position, a port that has its usual name.
  std::vector<const FleetPort*> positions;
  std::vector<Member> members;
  /// The place of a larger type that is the same, and is named alike, but has more adapters.
  std::optional<size_t> fuller_type;
};

/// The largest first. A host that has lost or gained an adapter, or has one of another model, stays with its
/// kind.
std::vector<HostType> sort_into_types(const std::vector<FleetHost>& hosts);

/// Their short names.
std::vector<std::string> hosts_of_type(const HostType& type);

}  // namespace rdmakit
