#include "model/fabric/links.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

std::vector<PortRef> all_ports_in_order(const Topology& topology) {
  std::vector<NodeRef> nodes = topology.nodes();
  sort_as_listed(nodes);
  std::vector<PortRef> ports;
  ports.reserve(topology.port_count());
  for (const NodeRef node : nodes) {
    for (const PortRef port : node.ports()) ports.push_back(port);
  }
  return ports;
}

}  // namespace

bool listed_before(NodeRef a, NodeRef b) {
  return a.is_listed_before(b);
}

bool listed_before(PortRef a, PortRef b) {
  return a.node() == b.node() ? a->number < b->number : listed_before(a.node(), b.node());
}

std::vector<PortRef> listed_ports(const Sweep& sweep) {
  std::vector<PortRef> ports = all_ports_in_order(*sweep.topology);
  std::erase_if(ports, [&](PortRef port) { return !sweep.selected.contains(port); });
  return ports;
}

std::vector<PortRef> Link::ends() const {
  return far && far != near ? std::vector{near, far} : std::vector{near};
}

Link link_of(PortRef port) {
  const PortRef peer = port.peer();
  if (!peer) return {port};
  const bool alike = peer.node()->is_switch() == port.node()->is_switch();
  const bool peer_leads = alike ? listed_before(peer, port) : peer.node()->is_switch();
  return peer_leads ? Link{peer, port} : Link{port, peer};
}

std::vector<Link> listed_links(const Sweep& sweep) {
  std::vector<Link> links;
  links.reserve(sweep.selected.size() / 2);
  for (const PortRef port : all_ports_in_order(*sweep.topology)) {
    const Link link = link_of(port);
    if (link.near == port && sweep.selected.contains_cable(port)) links.push_back(link);
  }
  return links;
}

}  // namespace rdmakit
