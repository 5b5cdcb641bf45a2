#pragma once

#include <functional>

#include "model/fabric/route_tree.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// The routes of some senders on one switch to one LID.
struct Routes {
  const Neighbours* senders = nullptr;
  const Endpoint* sender = nullptr;  ///< One that stands for them.
  size_t count = 0;
  Outcome outcome = Outcome::arrived;
};

struct RoutesToLid {
  const Endpoint& receiver;
  Lid lid;
  std::span<const Routes> routes;
  const RouteTree& tree;
};
using RouteVisitor = std::function<void(const RoutesToLid&)>;

/// Visits each LID of the receivers.
void for_each_lid(const Sweep& sweep, const std::vector<const Endpoint*>& receivers,
                  const std::function<const std::vector<Neighbours>&(const Endpoint&)>& senders_to,
                  const RouteVisitor& visit);
/// The same for the sweep's pairs. The receivers on one switch follow each other.
void for_each_lid(const Sweep& sweep, const RouteVisitor& visit);
/// The same where the order does not matter. Each visitor gets half of the receivers, and a thread.
void for_each_lid_in_halves(const Sweep& sweep, const RouteVisitor& first, const RouteVisitor& second);

/// The ordered pairs whose route could be followed to its end, be that good or bad.
uint64_t count_followed_pairs(const Sweep& sweep);

}  // namespace rdmakit
