#include "analysis/routes/credit_loops.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "analysis/routes/all_routes.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {
namespace {

/// Which link's packets wait for which other's buffers.
class Dependencies {
 public:
  explicit Dependencies(const Sweep& sweep) : topology_(*sweep.topology), next_(topology_.port_count()) {
    const auto note_in = [this](std::vector<Exits>& next) {
      return [this, &next](const RoutesToLid& to) {
        for (const RouteTree::Hop& hop : to.tree.hops()) {
          if (hop.outcome != Outcome::arrived || !hop.exit || !hop.next) continue;
          const RouteTree::Hop& then = to.tree.hop_at(*hop.next);
          if (then.exit && then.next) next[index_of(*hop.exit)].set(PortRef(topology_, *then.exit)->number);
        }
      };
    };
    std::vector<Exits> more(next_.size());
    for_each_lid_in_halves(sweep, note_in(next_), note_in(more));
    std::ranges::transform(next_, more, next_.begin(), std::bit_or());
  }

  std::vector<PortRef> after(PortRef link) const {
    std::vector<PortRef> links;
    const Exits& exits = next_[index_of(link.id())];
    if (exits.none()) return links;
    for (const PortRef exit : link.peer().node().ports()) {
      if (exits[exit->number]) links.push_back(exit);
    }
    return links;
  }

  /// Those that a loop leads to. All others can drain, once those that feed them have.
  std::vector<bool> behind_loops() const {
    const std::vector<PortRef> links = topology_.ports();
    std::vector<uint32_t> feeders(links.size());
    for (const PortRef link : links) {
      for (const PortRef next : after(link)) ++feeders[index_of(next.id())];
    }
    std::vector<PortRef> free = links;
    std::erase_if(free, [&](PortRef link) { return feeders[index_of(link.id())] > 0; });
    std::vector<bool> is_left(links.size(), true);
    while (!free.empty()) {
      const PortRef link = free.back();
      free.pop_back();
      is_left[index_of(link.id())] = false;
      for (const PortRef next : after(link)) {
        if (--feeders[index_of(next.id())] == 0) free.push_back(next);
      }
    }
    return is_left;
  }

  /// Each link that can be reached from `start`, with the one before it on the shortest way.
  std::map<PortRef, PortRef> reach_of(PortRef start) const {
    std::map<PortRef, PortRef> before;
    std::vector<PortRef> queue{start};
    for (size_t index = 0; index < queue.size(); ++index) {
      const PortRef link = queue[index];
      for (const PortRef next : after(link)) {
        if (before.emplace(next, link).second) queue.push_back(next);
      }
    }
    return before;
  }

  /// A link that waits for this one, among those that are left. Each of those has one.
  PortRef feeder_of(PortRef link, const std::vector<bool>& is_left) const {
    for (const PortRef entry : link.node().ports()) {
      const PortRef feeder = entry.peer();
      if (feeder && is_left[index_of(feeder.id())] && next_[index_of(feeder.id())][link->number])
        return feeder;
    }
    return {};
  }

 private:
  using Exits = std::bitset<UINT8_MAX + 1>;

  const Topology& topology_;
  std::vector<Exits> next_;  ///< By the id of a link's port: the far switch's ports that its packets take.
};

}  // namespace

std::vector<CreditLoop> find_credit_loops(const Sweep& sweep) {
  const Dependencies dependencies(sweep);
  std::vector<bool> is_left = dependencies.behind_loops();
  std::vector<PortRef> links = sweep.topology->ports();
  std::erase_if(links, [&](PortRef link) { return !is_left[index_of(link.id())]; });
  sort_as_listed(links);
  std::vector<CreditLoop> loops;
  for (PortRef start : links) {
    if (!is_left[index_of(start.id())]) continue;
    // Going backward ends in a loop.
    for (Selection passed; !passed.contains(start); start = dependencies.feeder_of(start, is_left))
      passed.insert(start);
    const std::map<PortRef, PortRef> before = dependencies.reach_of(start);
    CreditLoop& loop = loops.emplace_back();
    for (PortRef link = before.at(start); loop.empty() || loop.back() != start; link = before.at(link))
      loop.push_back(link);
    std::ranges::reverse(loop);
    for (const auto& [link, feeder] : before) is_left[index_of(link.id())] = false;
  }
  return loops;
}

}  // namespace rdmakit
