#include "analysis/plan/plug_moves.hpp"

#include <set>

#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {
namespace {

/// A wrong cable can be mended at either end: one plug stays, and the other goes where that one should lead.
struct Mending {
  Miswiring* cable = nullptr;
  PlugMove move;
  PortRef planned_cable;  ///< By its lower port.
  int effort = 0;
};

/// A plug reaches the next port of its own box for certain. Otherwise a host's cable is looked for at the
/// switch.
int effort_of(const PlugMove& move, bool is_present) {
  const NodeRef from = move.from.node();
  const NodeRef to = move.to.node();
  if (!is_present) return 4;
  if (from == to) return 0;
  if (const auto host = certain_host_of(*from); host && host == certain_host_of(*to)) return 1;
  const auto chip = director_chip_of(*from);
  if (const auto other = director_chip_of(*to); chip && other && chip->chassis == other->chassis) return 1;
  return from->is_switch() && to->is_switch() ? 2 : 3;
}

class MovePlanner {
 public:
  MovePlanner(const Facts& facts, const std::vector<Miswiring*>& cables);
  void run();

 private:
  bool is_open(const Mending& mending) const {
    return mending.cable->moves.empty() && !claimed_.contains(mending.planned_cable);
  }
  void follow_from(const Mending& first);

  std::vector<Mending> mendings_;
  std::map<PortRef, const Mending*> by_plug_;
  std::set<PortRef> claimed_;
};

MovePlanner::MovePlanner(const Facts& facts, const std::vector<Miswiring*>& cables) {
  for (Miswiring* cable : cables) {
    for (const auto& [port, due] : cable->ends) {
      const PortRef present = facts.present(due);
      const PlugMove move{port.peer(), present ? present : due};
      mendings_.push_back(
          {cable, move, std::min(due, due.peer()), effort_of(move, static_cast<bool>(present))});
    }
  }
  std::ranges::stable_sort(mendings_, {}, &Mending::effort);
  for (const Mending& mending : mendings_) by_plug_[mending.move.from] = &mending;
}

void MovePlanner::run() {
  for (const Mending& mending : mendings_) {
    if (is_open(mending)) follow_from(mending);
  }
  for (const Mending& mending : mendings_) {
    if (mending.cable->moves.empty()) mending.cable->moves = {{mending.move.from.peer(), {}}};
  }
}

/// The plug that is in the way must move too, and so on.
void MovePlanner::follow_from(const Mending& first) {
  std::vector<const Mending*> chain;
  for (const Mending* next = &first; next != nullptr && is_open(*next);) {
    chain.push_back(next);
    claimed_.insert(next->planned_cable);
    next->cable->moves = {next->move};
    next = by_plug_.contains(next->move.to) ? by_plug_.at(next->move.to) : nullptr;
  }
  // Nobody can hold more plugs than this at once.
  constexpr size_t longest_circle = 8;
  if (chain.back()->move.to != first.move.from || chain.size() > longest_circle) return;
  PlugMoves circle;
  circle.reserve(chain.size());
  for (const Mending* mending : chain) circle.push_back(mending->move);
  std::rotate(circle.begin(),
              std::ranges::min_element(
                  circle, [](const PlugMove& a, const PlugMove& b) { return listed_before(a.from, b.from); }),
              circle.end());
  for (const Mending* mending : chain) mending->cable->moves = circle;
}

}  // namespace

void plan_plug_moves(const Facts& facts, const std::vector<Miswiring*>& cables) {
  MovePlanner(facts, cables).run();
}

}  // namespace rdmakit
