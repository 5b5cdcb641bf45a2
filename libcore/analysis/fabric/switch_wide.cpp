#include "analysis/fabric/switch_wide.hpp"

#include <algorithm>
#include <map>

namespace rdmakit {

std::vector<Finding> merge_switch_wide(LinkFindings findings,
                                       const std::function<Finding(NodeRef, size_t)>& of_switch) {
  constexpr size_t fewest_cables = 4;
  std::map<Guid, std::pair<NodeRef, size_t>> affected;
  for (const auto& entry : findings) {
    for (PortRef end : entry.first.ends()) {
      if (end.node()->is_switch())
        ++affected.try_emplace(end.node()->guid, end.node(), 0).first->second.second;
    }
  }
  std::vector<Finding> merged;
  for (const auto& entry : affected) {
    NodeRef node = entry.second.first;
    const size_t count = entry.second.second;
    const auto ports = node.ports();
    const auto cables = static_cast<size_t>(
        std::count_if(ports.begin(), ports.end(), [](PortRef port) { return port.peer(); }));
    if (count < fewest_cables || cables == 0 || count * 10 < cables * 9) continue;
    merged.push_back(of_switch(node, count));
    std::erase_if(findings, [node](const auto& found) {
      return found.first.near.node() == node || (found.first.far && found.first.far.node() == node);
    });
  }
  for (auto& entry : findings) merged.push_back(std::move(entry.second));
  return merged;
}

}  // namespace rdmakit
