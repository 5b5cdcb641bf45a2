#pragma once

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Calls `visit(senders, receiver, lid, trace)` for each route of the sweep's pairs. The routes to one
/// receiver follow each other, and so do the receivers on one switch.
template <class Visit>
void for_each_route(const Sweep& sweep, const Visit& visit) {
  const EndpointPairs& pairs = sweep.routed;
  const auto from_some = group_by_switch(pairs.some);
  const auto from_others = group_by_switch(pairs.others);
  Selection some;
  for (const Endpoint& endpoint : pairs.some) some.insert(endpoint.port);
  Trace trace;
  // In a check, the others include the some.
  for (const Neighbours& receivers : from_others) {
    for (const Endpoint* receiver : receivers.members) {
      for (const Lid lid : receiver->lids) {
        for (const Neighbours& senders : some.contains(receiver->port) ? from_others : from_some) {
          const Endpoint* sender = senders.sender_to(*receiver);
          if (sender == nullptr) continue;
          follow_route(*sweep.tables, *sender, *receiver, lid, trace);
          visit(senders, *receiver, lid, trace);
        }
      }
    }
  }
}

/// The ordered pairs whose route could be followed to its end, be that good or bad.
uint64_t count_followed_pairs(const Sweep& sweep);

}  // namespace rdmakit
