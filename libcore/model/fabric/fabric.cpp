#include "model/fabric/fabric.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

auto place_of_port(const FabricNode& node, PortNumber number) {
  return std::lower_bound(node.ports.begin(), node.ports.end(), number,
                          [](const FabricPort* port, PortNumber wanted) { return port->number < wanted; });
}

void check_fabric_room(size_t used, std::string_view what) {
  if (used >= Fabric::most_ports) {
    throw UsageError("there are more {} than the limit of {}", what, with_commas(Fabric::most_ports));
  }
}

}  // namespace

FabricPort* FabricNode::find_port(PortNumber number) const {
  const auto place = place_of_port(*this, number);
  return place != ports.end() && (*place)->number == number ? *place : nullptr;
}

FabricNode& Fabric::node(Guid guid) {
  if (FabricNode* known = find_node(guid)) return *known;
  check_fabric_room(nodes_.size(), "nodes");
  nodes_.push_back({.guid = guid});
  by_guid_.emplace(guid, &nodes_.back());
  return nodes_.back();
}

FabricPort& Fabric::port(FabricNode& node, PortNumber number) {
  if (FabricPort* known = node.find_port(number)) return *known;
  check_fabric_room(ports_.size(), "ports");
  ports_.push_back({.node = &node, .number = number});
  node.ports.insert(place_of_port(node, number), &ports_.back());
  return ports_.back();
}

FabricNode* Fabric::find_node(Guid guid) const {
  const auto found = by_guid_.find(guid);
  return found == by_guid_.end() ? nullptr : found->second;
}

FabricPort* Fabric::find_port(Guid guid, PortNumber number) const {
  const FabricNode* found = find_node(guid);
  return found != nullptr ? found->find_port(number) : nullptr;
}

void connect(FabricPort& a, FabricPort& b) {
  disconnect(a);
  disconnect(b);
  a.peer = &b;
  b.peer = &a;
}

void disconnect(FabricPort& port) {
  if (port.peer != nullptr) port.peer->peer = nullptr;
  port.peer = nullptr;
}

Gap gap_at(GapKind kind, const FabricPort& port) {
  return {.kind = kind, .guid = port.node->guid, .port = port.number, .lid = port.lid};
}

Gap gap_at(GapKind kind, const FabricNode& node) {
  return {.kind = kind, .guid = node.guid, .lid = node.ports.empty() ? std::nullopt : node.ports[0]->lid};
}

}  // namespace rdmakit
