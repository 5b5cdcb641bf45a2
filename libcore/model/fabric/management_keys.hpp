#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// A secret. It is no integer, so that no format or message can take it by mistake.
enum class MKey : uint64_t {};

/// The M_Keys that a subnet manager gave out. A port is sent only its own key or the common one, since
/// whoever receives a key can use it.
struct ManagementKeys {
  MKey common{};
  std::unordered_map<Guid, MKey> by_port_guid;
  /// The port GUID that the subnet manager last saw beyond a port, by that port's GUID and number. A
  /// protected node does not say who it is until it is given its key.
  std::map<std::pair<Guid, PortNumber>, Guid> neighbors;

  MKey of(std::optional<Guid> port_guid) const {
    const auto found = by_port_guid.find(port_guid.value_or(0));
    return found != by_port_guid.end() ? found->second : common;
  }
  MKey of_far_end(const Port& port) const {
    const auto found = neighbors.find({port.port_guid.value_or(0), port.number});
    return found != neighbors.end() ? of(found->second) : common;
  }
};

}  // namespace rdmakit
