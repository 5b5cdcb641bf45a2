#include "model/fabric/paths.hpp"

#include "model/fabric/hosts.hpp"
#include "model/fabric/route_tree.hpp"
#include "model/fabric/switch_graph.hpp"

namespace rdmakit {
namespace {

void select_routes(const Sweep& sweep, const Endpoints& from, const Endpoints& to, Selection& cables) {
  RouteTree tree(*sweep.topology, *sweep.tables);
  const std::vector<Neighbours> groups = group_by_switch(from);
  for (const Endpoint& receiver : to) {
    for (const Lid lid : receiver.lids) {
      tree.aim_at(receiver, lid);
      for (const Neighbours& senders : groups) {
        const Endpoint* sender = senders.sender_to(receiver);
        if (sender == nullptr) continue;
        tree.outcome_from(senders, *sender);
        if (!sender->is_switch()) cables.insert_cable(sender->port);
      }
      for (const RouteTree::Hop& hop : tree.hops()) {
        if (hop.exit) cables.insert_cable({*sweep.topology, *hop.exit});
      }
    }
  }
}

}  // namespace

Endpoints all_adapters(const Topology& topology) {
  Endpoints adapters;
  for (const PortRef port : topology.ports()) {
    if (port.peer() && !port.node()->is_switch() && !is_built_in(*port.node())) adapters.emplace_back(port);
  }
  return adapters;
}

Endpoints adapters_among(const Topology& topology, const Selection& selection) {
  Endpoints adapters = all_adapters(topology);
  std::erase_if(adapters, [&](const Endpoint& adapter) { return !selection.contains(adapter.port); });
  return adapters;
}

Selection cables_in_reach(const Sweep& sweep) {
  if (sweep.reach == Reach::shortest_paths) return SwitchGraph(*sweep.topology).shortest_paths(sweep.job);
  Selection cables;
  if (sweep.reach != Reach::static_routes || !sweep.tables) return cables;
  if (!sweep.job.empty()) {
    select_routes(sweep, sweep.job, sweep.job, cables);
  } else {
    select_routes(sweep, sweep.routed.some, sweep.routed.others, cables);
    select_routes(sweep, sweep.routed.others, sweep.routed.some, cables);
  }
  return cables;
}

}  // namespace rdmakit
