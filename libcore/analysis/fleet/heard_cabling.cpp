#include "analysis/fleet/heard_cabling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace rdmakit {

HeardCabling::HeardCabling(const std::vector<HostType>& types) {
  // Switches may still share the name that they left the factory with.
  std::map<std::pair<std::string_view, std::string_view>, Leaf> known;
  const auto add_port = [&](const FleetHost& host, const FleetPort& port, const std::string& name) {
    std::vector<const Neighbour*> heard;
    for (const Neighbour& neighbour : port.neighbours) heard.push_back(&neighbour);
    // A bond does not care which member leads to which switch of a pair.
    std::ranges::sort(heard, natural_less, &Neighbour::title);
    if (port.setting("state") == "active")
      unheard += port.links.size() - std::min(port.links.size(), heard.size());
    for (size_t member = 0; member < heard.size(); ++member) {
      const auto [leaf, is_new] =
          known.try_emplace({heard[member]->name, heard[member]->chassis}, leaves.size());
      if (is_new) leaves.push_back(heard[member]);
      if (heard.size() >= port.links.size())
        rails.back().push_back(
            {cables.size(), leaf->second, member > 0 ? fmt::format("{} {}", name, member) : name});
      cables.push_back({&host, &port, heard[member]});
      leaves_of_hosts[std::string(host.short_name())].push_back(leaf->second);
    }
  };
  for (const HostType& type : types) {
    for (const HostType::Member& member : type.members) {
      rails.emplace_back();
      for (size_t position = 0; position < type.positions.size(); ++position) {
        if (const FleetPort* port = member.ports[position])
          add_port(*member.host, *port, type.positions[position]->name());
      }
      // The slots behind a lost adapter may have moved up.
      if (member.lacks_some()) rails.pop_back();
    }
  }
}

}  // namespace rdmakit
