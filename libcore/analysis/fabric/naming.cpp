#include "analysis/fabric/naming.hpp"

namespace rdmakit {

std::string node_label(NodeRef node) {
  if (node->name.empty()) return guid_text(node->guid);
  return node->name_is_shared ? fmt::format("{} ({})", node->name, guid_text(node->guid)) : node->name;
}

std::string port_label(PortRef port) {
  return fmt::format("{} port {}{}", node_label(port.node()), port->number,
                     port->label.empty() ? "" : " (" + port->label + ")");
}

FindingEnd finding_end(PortRef port) {
  return {port_label(port),
          {{"guid", guid_text(port.node()->guid)},
           {"port", port->number},
           {"name", port.node()->name},
           {"label", port->label.empty() ? Value() : Value(port->label)}}};
}

FindingEnd finding_end(NodeRef node) {
  return {node_label(node),
          {{"guid", guid_text(node->guid)}, {"port", Value()}, {"name", node->name}, {"label", Value()}}};
}

std::vector<FindingEnd> finding_ends(const Link& link) {
  std::vector<FindingEnd> named;
  for (const PortRef end : link.ends()) named.push_back(finding_end(end));
  return named;
}

}  // namespace rdmakit
