#include "analysis/routes/all_routes.hpp"

namespace rdmakit {

void for_each_lid(const Sweep& sweep, const std::vector<const Endpoint*>& receivers,
                  const std::function<const std::vector<Neighbours>&(const Endpoint&)>& senders_to,
                  const RouteVisitor& visit) {
  RouteTree tree(*sweep.topology, *sweep.tables);
  std::vector<Routes> routes;
  for (const Endpoint* receiver : receivers) {
    const NodeRef its_switch = receiver->first_switch();
    for (const Lid lid : receiver->lids) {
      tree.aim_at(*receiver, lid);
      routes.clear();
      for (const Neighbours& senders : senders_to(*receiver)) {
        if (const Endpoint* sender = senders.sender_to(*receiver))
          routes.push_back({&senders, sender, senders.senders_to(*receiver, its_switch),
                            tree.outcome_from(senders, *sender)});
      }
      visit({*receiver, lid, routes, tree});
    }
  }
}

void for_each_lid(const Sweep& sweep, const RouteVisitor& visit) {
  const auto from_some = group_by_switch(sweep.routed.some);
  const auto from_others = group_by_switch(sweep.routed.others);
  Selection some;
  for (const Endpoint& endpoint : sweep.routed.some) some.insert(endpoint.port);
  // In a check, the others include the some.
  std::vector<const Endpoint*> receivers;
  for (const Neighbours& group : from_others)
    receivers.insert(receivers.end(), group.members.begin(), group.members.end());
  const auto senders_to = [&](const Endpoint& receiver) -> const auto& {
    return some.contains(receiver.port) ? from_others : from_some;
  };
  for_each_lid(sweep, receivers, senders_to, visit);
}

uint64_t count_followed_pairs(const Sweep& sweep) {
  uint64_t pairs = 0;
  for_each_lid(sweep, [&](const RoutesToLid& to) {
    if (to.lid != to.receiver.lids[0]) return;
    for (const Routes& routes : to.routes) pairs += routes.outcome != Outcome::unread ? routes.count : 0;
  });
  return pairs;
}

}  // namespace rdmakit
