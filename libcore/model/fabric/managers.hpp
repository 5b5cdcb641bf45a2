#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// Numbered as SMInfo numbers it.
enum class ManagerState : uint8_t { inactive, discovering, standby, master };

std::string_view to_string(ManagerState state);
std::optional<ManagerState> parse_manager_state(std::string_view name);

/// A subnet manager. It names its own place, since a saved sweep of a few ports may lack its node.
struct SubnetManager {
  Guid guid = 0;                   ///< Of its node, or of its port if the node was not found.
  std::optional<PortNumber> port;  ///< 0 on a switch.
  std::string name;
  std::optional<Lid> lid;
  std::optional<ManagerState> state;  ///< Nothing if its port announces it and it does not answer.
  std::optional<uint8_t> priority;
  std::string subnet;

  bool is_master() const { return state == ManagerState::master; }
  bool is_silent() const { return !state; }
  bool has_place_of(const SubnetManager& other) const { return guid == other.guid && port == other.port; }
  bool operator==(const SubnetManager&) const = default;
};
using SubnetManagers = std::vector<SubnetManager>;

SubnetManagers managers_on(std::string_view subnet, const std::optional<SubnetManagers>& managers);
SubnetManagers masters_among(const std::optional<SubnetManagers>& managers);

}  // namespace rdmakit
