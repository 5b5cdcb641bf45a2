#include "analysis/routes/all_routes.hpp"

namespace rdmakit {

uint64_t count_followed_pairs(const Sweep& sweep) {
  uint64_t pairs = 0;
  for_each_route(sweep, [&](const Neighbours& senders, const Endpoint& to, Lid lid, const Trace& trace) {
    if (lid == to.lids[0] && trace.outcome != Outcome::unread) pairs += senders.senders_to(to);
  });
  return pairs;
}

}  // namespace rdmakit
