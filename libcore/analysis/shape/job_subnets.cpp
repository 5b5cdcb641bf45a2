#include "analysis/shape/job_subnets.hpp"

#include <algorithm>
#include <map>

#include "analysis/consensus.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {
namespace {

struct SubnetBuild {
  std::set<NodeRef> switches;
  std::map<std::string, double> gbps_by_host;
};

struct AlikeSubnets {
  std::set<std::string> names;
  double gbps = 0;  ///< Of a usual host, in all of them.
  size_t hosts = 0;
};

}  // namespace

std::set<std::string> job_subnets(const Topology& topology) {
  std::map<std::string, SubnetBuild> subnets;
  for (const PortRef port : topology.ports()) {
    if (port.node()->is_switch()) subnets[port->subnet].switches.insert(port.node());
    if (const auto host = port.peer() ? certain_host_of(*port.node()) : std::nullopt)
      subnets[port->subnet].gbps_by_host[*host] += link_of(port).rate().value_or(LinkRate{1}).gbps();
  }
  std::map<std::pair<size_t, double>, AlikeSubnets> alike;
  for (const auto& [name, build] : subnets) {
    Consensus<double> gbps;
    for (const auto& [host, of_host] : build.gbps_by_host) gbps.add(of_host);
    if (gbps.size() == 0) continue;
    AlikeSubnets& group = alike[{build.switches.size(), gbps.usual()}];
    group.names.insert(name);
    group.gbps += gbps.usual();
    group.hosts = std::max(group.hosts, gbps.size());
  }
  // Of two that are as fast, the storage fabric has its servers on top of the hosts.
  const auto best = std::ranges::max_element(alike, {}, [](const auto& group) {
    return std::pair(group.second.gbps, SIZE_MAX - group.second.hosts);
  });
  return best != alike.end() ? best->second.names : std::set<std::string>();
}

}  // namespace rdmakit
