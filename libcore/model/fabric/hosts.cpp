#include "model/fabric/hosts.hpp"

#include "base/hostlist.hpp"
#include "model/place.hpp"

namespace rdmakit {

bool has_factory_name(const Node& node) {
  return node.name.empty() || node.name.find("Mellanox Technologies") != std::string::npos ||
         node.name.find("NVIDIA Technologies") != std::string::npos;
}

std::optional<std::string> host_of(const Node& node) {
  // Saved text does not say what a far end is, but an adapter's name has two words.
  const bool may_be_adapter =
      node.type == NodeType::ca || (node.type == NodeType::unknown && NodeName(node.name).words == 2);
  if (!may_be_adapter || has_factory_name(node)) return std::nullopt;
  std::string host = node.name.substr(0, node.name.find_first_of(" ."));
  return is_host_name(host) ? std::optional(std::move(host)) : std::nullopt;
}

bool is_built_in(const Node& node) {
  constexpr uint16_t sharp_device = 0xcf09;
  constexpr uint16_t router_device = 0xc839;
  return node.device_id == sharp_device || node.name.ends_with("Aggregation Node") ||
         node.device_id == router_device || (!node.is_switch() && node.name.ends_with("/RT"));
}

}  // namespace rdmakit
