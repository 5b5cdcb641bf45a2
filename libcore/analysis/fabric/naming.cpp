#include "analysis/fabric/naming.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {
namespace {

bool node_listed_before(const FabricNode& a, const FabricNode& b) {
  const int order = natural_compare(a.name, b.name);
  return order != 0 ? order < 0 : a.guid < b.guid;
}

}  // namespace

void apply_names(Fabric& fabric, const NameMap& names) {
  std::unordered_map<std::string_view, FabricNode*> first_with_name;
  for (FabricNode& node : fabric.nodes()) {
    if (const auto mapped = names.find(node.guid); mapped != names.end() && node.name != mapped->second) {
      node.description = std::exchange(node.name, mapped->second);
    }
    const auto [first, is_first] = first_with_name.emplace(node.name, &node);
    node.name_is_shared = first->second->name_is_shared = !is_first;
  }
}

std::string node_label(const FabricNode& node) {
  if (node.name.empty()) return guid_text(node.guid);
  return node.name_is_shared ? fmt::format("{} ({})", node.name, guid_text(node.guid)) : node.name;
}

std::string port_label(const FabricPort& port) {
  return fmt::format("{} port {}", node_label(*port.node), port.number);
}

FindingEnd finding_end(const FabricPort& port) {
  return {port_label(port),
          {{"guid", guid_text(port.node->guid)}, {"port", port.number}, {"name", port.node->name}}};
}

FindingEnd finding_end(const FabricNode& node) {
  return {node_label(node), {{"guid", guid_text(node.guid)}, {"port", Value()}, {"name", node.name}}};
}

bool listed_before(const FabricPort& a, const FabricPort& b) {
  return a.node == b.node ? a.number < b.number : node_listed_before(*a.node, *b.node);
}

std::vector<const FabricPort*> listed_ports(const Fabric& fabric) {
  std::vector<const FabricNode*> nodes;
  for (const FabricNode& node : fabric.nodes()) nodes.push_back(&node);
  std::sort(nodes.begin(), nodes.end(),
            [](const auto* a, const auto* b) { return node_listed_before(*a, *b); });
  std::vector<const FabricPort*> ports;
  for (const FabricNode* node : nodes) {
    std::copy_if(node->ports.begin(), node->ports.end(), std::back_inserter(ports),
                 [](const FabricPort* port) { return port->selected; });
  }
  return ports;
}

std::vector<const FabricPort*> Link::ends() const {
  return far != nullptr && far != near ? std::vector{near, far} : std::vector{near};
}

std::vector<FindingEnd> Link::finding_ends() const {
  std::vector<FindingEnd> named;
  for (const FabricPort* end : ends()) named.push_back(finding_end(*end));
  return named;
}

Link link_of(const FabricPort& port) {
  const FabricPort* peer = port.peer;
  if (peer == nullptr) return {&port};
  const bool alike = peer->node->is_switch() == port.node->is_switch();
  const bool peer_leads = alike ? listed_before(*peer, port) : peer->node->is_switch();
  return peer_leads ? Link{peer, &port} : Link{&port, peer};
}

std::vector<Link> listed_links(const Fabric& fabric) {
  std::vector<Link> links;
  for (const FabricPort& port : fabric.ports()) {
    const Link link = link_of(port);
    if (link.near == &port && (port.selected || (link.far != nullptr && link.far->selected)))
      links.push_back(link);
  }
  std::sort(links.begin(), links.end(),
            [](const Link& a, const Link& b) { return listed_before(*a.near, *b.near); });
  return links;
}

}  // namespace rdmakit
