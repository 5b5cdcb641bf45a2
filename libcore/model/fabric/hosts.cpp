#include "model/fabric/hosts.hpp"

#include <algorithm>

#include "base/text.hpp"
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
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_';
  };
  if (host.empty() || host[0] == '-' || !std::all_of(host.begin(), host.end(), is_plain)) return std::nullopt;
  // To scontrol, ALL is every node. The other is what a host is called before it has a name.
  if (equals_ignoring_case(host, "all") || host == "localhost") return std::nullopt;
  return host;
}

std::string kind_of_name(std::string_view name) {
  constexpr size_t shortest_id = 5;
  std::string kind = to_lower(name);
  // Clouds count their hosts in hexadecimal.
  const size_t last_word = kind.find_last_not_of("0123456789abcdef") + 1;
  const bool is_an_id = kind.size() - last_word >= shortest_id && last_word > 0 && kind[last_word - 1] == '-';
  kind.resize(std::min(kind.size(), is_an_id ? last_word : kind.find_first_of("0123456789", last_word)));
  std::erase_if(kind, [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; });
  return kind;
}

bool is_aggregation_node(const Node& node) {
  constexpr uint16_t sharp_device = 0xcf09;
  return node.device_id == sharp_device || node.name.ends_with("Aggregation Node");
}

}  // namespace rdmakit
