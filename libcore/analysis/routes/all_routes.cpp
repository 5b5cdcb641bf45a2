#include "analysis/routes/all_routes.hpp"

#include <algorithm>
#include <atomic>
#include <future>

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

namespace {

void for_part_of_lids(const Sweep& sweep, size_t part, size_t parts, const RouteVisitor& visit) {
  const auto from_some = group_by_switch(sweep.routed.some);
  const auto from_others = group_by_switch(sweep.routed.others);
  Selection some;
  for (const Endpoint& endpoint : sweep.routed.some) some.insert(endpoint.port);
  // In a check, the others include the some.
  std::vector<const Endpoint*> receivers;
  for (size_t group = part; group < from_others.size(); group += parts)
    std::ranges::copy(from_others[group].members, std::back_inserter(receivers));
  const auto senders_to = [&](const Endpoint& receiver) -> const auto& {
    return some.contains(receiver.port) ? from_others : from_some;
  };
  for_each_lid(sweep, receivers, senders_to, visit);
}

}  // namespace

void for_each_lid(const Sweep& sweep, const RouteVisitor& visit) {
  for_part_of_lids(sweep, 0, 1, visit);
}

void for_each_lid_in_halves(const Sweep& sweep, const RouteVisitor& first, const RouteVisitor& second) {
  auto other = std::async([&] { for_part_of_lids(sweep, 1, 2, second); });
  for_part_of_lids(sweep, 0, 2, first);
  other.get();
}

uint64_t count_followed_pairs(const Sweep& sweep) {
  std::atomic<uint64_t> pairs = 0;
  const RouteVisitor count = [&](const RoutesToLid& to) {
    if (to.lid != to.receiver.lids[0]) return;
    uint64_t followed = 0;
    for (const Routes& routes : to.routes) followed += routes.outcome != Outcome::unread ? routes.count : 0;
    pairs += followed;
  };
  for_each_lid_in_halves(sweep, count, count);
  return pairs;
}

}  // namespace rdmakit
