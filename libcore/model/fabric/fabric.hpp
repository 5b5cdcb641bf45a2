#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/clock.hpp"
#include "model/fabric/counter_values.hpp"
#include "model/fabric/gap.hpp"
#include "model/link.hpp"

namespace rdmakit {

struct FabricNode;

struct FabricPort {
  FabricNode* node = nullptr;
  FabricPort* peer = nullptr;
  PortNumber number = 0;
  /// Unselected ports are known only as the surroundings of the selected ones, and are not reported.
  bool selected = true;
  PortState state = PortState::unknown;
  PhysicalState physical_state = PhysicalState::unknown;
  std::optional<LinkRate> rate;
  LinkAbilities abilities;
  std::optional<Guid> port_guid;
  std::optional<Lid> lid;  ///< The base LID; on a switch, that of port 0.
  uint8_t lmc = 0;
  CounterValues counters;
  SteadyTime read_at;  ///< When a live sweep got the traffic counters.

  bool link_is_up() const { return physical_state == PhysicalState::link_up || state > PortState::down; }
  bool link_is_down() const { return state == PortState::down && !link_is_up(); }
};

struct FabricNode {
  Guid guid = 0;
  NodeType type = NodeType::unknown;
  std::string name;
  std::string description;  ///< What the node calls itself, when a name map has renamed it.
  bool name_is_shared = false;
  std::optional<uint32_t> vendor_id;
  std::optional<uint16_t> device_id;
  std::vector<FabricPort*> ports;  ///< In ascending order.

  bool is_switch() const { return type == NodeType::switch_; }
  FabricPort* find_port(PortNumber number) const;
};

/// One look at a subnet. A port's identity is its node's GUID and its number, never a name.
/// Nodes and ports point at each other, so a Fabric can be moved but not copied.
class Fabric {
 public:
  /// Bounds the memory that a saved file can claim. A subnet has at most 49,151 LIDs.
  static constexpr size_t most_ports = 200'000;

  Fabric() = default;
  Fabric(Fabric&&) = default;
  Fabric& operator=(Fabric&&) = default;

  /// These find or create. They throw UsageError past most_ports.
  FabricNode& node(Guid guid);
  FabricPort& port(FabricNode& node, PortNumber number);

  FabricNode* find_node(Guid guid) const;
  FabricPort* find_port(Guid guid, PortNumber number) const;

  std::deque<FabricNode>& nodes() { return nodes_; }
  const std::deque<FabricNode>& nodes() const { return nodes_; }
  std::deque<FabricPort>& ports() { return ports_; }
  const std::deque<FabricPort>& ports() const { return ports_; }

  std::vector<Gap> gaps;
  std::optional<std::string> host;  ///< Nothing for this host.
  std::optional<WallTime> time;     ///< Saved text has none.
  /// Every node that could be reached is here, so one that is absent has gone.
  bool whole = true;
  /// The counters are totals across clears, not what the hardware holds.
  bool totals = false;
  /// Which port leads where was taken from a cache, and not checked.
  bool cabling_is_cached = false;

 private:
  std::deque<FabricNode> nodes_;
  std::deque<FabricPort> ports_;
  std::unordered_map<Guid, FabricNode*> by_guid_;
};

/// Joins two ports, and parts each from the peer that it had.
void connect(FabricPort& a, FabricPort& b);
void disconnect(FabricPort& port);
/// A gap located at a port, or at a whole node.
Gap gap_at(GapKind kind, const FabricPort& port);
Gap gap_at(GapKind kind, const FabricNode& node);

}  // namespace rdmakit
