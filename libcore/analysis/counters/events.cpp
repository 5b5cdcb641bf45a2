#include "analysis/counters/events.hpp"

#include <set>

#include "analysis/fabric/facts.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/subnets.hpp"

namespace rdmakit {
namespace {

/// Saved text may give a cable and no state.
bool has_link(PortRef port) {
  return port && (port->link_is_up() || (port.peer() && !port->link_is_down()));
}

class EventFinder {
 public:
  EventFinder(const Facts& facts, const FormerPeer& former_peer)
      : facts_(facts), causes_(facts.link_downs()), former_peer_(former_peer) {}

  std::vector<Event> find() &&;

 private:
  Event& add(EventKind kind, const Link& link);
  void find_restarts();
  bool has_restarted(const Link& link, PortRef end, const LinkDowns& downs) const;
  std::optional<Place> replaced_at(PortRef port) const;
  bool find_changes_of_cabling(const Link& link);
  void find_on(const Link& link);
  void add_rises(Event& event, PortRef first_end, const Link& link,
                 const std::function<bool(Symptom)>& is_wanted) const;
  void find_clears();

  const Facts& facts_;
  const LinkDownCauses& causes_;
  const FormerPeer& former_peer_;
  std::vector<Event> events_;
  std::set<NodeRef> restarted_;
  std::set<NodeRef> replacements_;
  std::set<PortRef> lost_;  ///< In the baseline.
};

std::vector<Event> EventFinder::find() && {
  find_restarts();
  for (const Link& link : facts_.links) {
    if (link.near->number != 0) find_on(link);
  }
  find_clears();
  return std::move(events_);
}

Event& EventFinder::add(EventKind kind, const Link& link) {
  Event& event = events_.emplace_back(Event{.kind = kind});
  event.ends = facts_.ends_of(link);
  return event;
}

/// Counters that start again are a restart only if the node's link was down too. Otherwise they were cleared.
bool EventFinder::has_restarted(const Link& link, PortRef end, const LinkDowns& downs) const {
  if (!facts_.planned(end.node())) return false;
  if (downs.counted > downs.flaps && !downs.is_total && downs.harmless_cause == HarmlessCause::restart &&
      downs.restarted_switch == end.node())
    return true;
  if (!causes_.started_again(end.node())) return false;
  const PortRef other = end == link.near ? link.far : link.near;
  if (facts_.earlier(other) && facts_.earlier(other)->link_is_down()) return true;
  if (facts_.earlier(end) && facts_.earlier(end)->link_downs_due > 0) return true;
  return !end.node()->is_switch() &&
         facts_.change(other, PortCounter::link_downed).value_or(Change()).count > 0;
}

void EventFinder::find_restarts() {
  for (const Link& link : facts_.links) {
    if (!link.far) continue;
    const LinkDowns downs = causes_.explain(link);
    for (const PortRef end : link.ends()) {
      if (!has_restarted(link, end, downs) || !restarted_.insert(end.node()).second) continue;
      if (!end.node()->is_switch()) {
        add(EventKind::restart, link);
      } else {
        events_.push_back({.kind = EventKind::restart, .ends = {facts_.place(end.node())}});
      }
    }
  }
}

/// The node that stood beyond the port, if a new one has taken its place.
std::optional<Place> EventFinder::replaced_at(PortRef port) const {
  const PortRef before = facts_.earlier(port);
  if (!before || !port.peer() || facts_.planned(port.peer().node()) || !facts_.sweep.whole)
    return std::nullopt;
  const auto former =
      before.peer() ? facts_.place(before.peer()) : former_peer_({port.node()->guid, port->number});
  return former && !facts_.sweep.topology->find_node(*former->guid()) ? former : std::nullopt;
}

/// Returns whether there was any.
bool EventFinder::find_changes_of_cabling(const Link& link) {
  const size_t known = events_.size();
  bool is_new = false;
  for (const PortRef end : link.ends()) {
    const PortRef before = facts_.earlier(end);
    if (!before) continue;
    if (const auto former = replaced_at(end)) {
      if (!replacements_.insert(end.peer().node()).second) return true;
      const NodeRef node = end.peer().node();
      Event& event = add(EventKind::replaced, link);
      if (node->is_switch()) event.ends = {facts_.place(node)};
      event.measurements = {{end == link.near && !node->is_switch() ? 1U : 0U, "guid", guid_text(node->guid),
                             guid_text(*former->guid())}};
      return true;
    }
    const bool has_moved = before.peer() && end.peer() && facts_.earlier(end.peer()) != before.peer();
    if (has_link(before) && (end->link_is_down() || has_moved) && lost_.insert(link_of(before).near).second)
      add_rises(add(EventKind::link_down, link_of(before)), link_of(before).near,
                has_moved ? Link() : Link{end}, [](Symptom symptom) { return symptom > Symptom::physical; });
    is_new = is_new || has_moved || (before->link_is_down() && has_link(end));
  }
  if (is_new) {
    // A flap between switches is no less of one for having been seen while the link was down.
    const auto stayed_on = [&](PortRef end) {
      return end && end.node()->is_switch() && facts_.earlier(end) && facts_.earlier(end)->link_is_down() &&
             !restarted_.contains(end.node());
    };
    // Nor is one that an adapter has counted itself.
    const bool is_own =
        stayed_on(link.near) && link.far && causes_.explain(link).proof == FlapProof::own_count;
    add(EventKind::link_up, link).amounts.flaps =
        is_own || (stayed_on(link.near) && stayed_on(link.far)) ? 1 : 0;
  }
  return events_.size() > known;
}

void EventFinder::find_on(const Link& link) {
  bool was_down = find_changes_of_cabling(link);
  if (const LinkDowns downs = causes_.explain(link); !was_down && downs.counted > 0 && !downs.is_total) {
    was_down = true;
    const bool is_restart =
        restarted_.contains(link.near.node()) || (link.far && restarted_.contains(link.far.node()));
    const bool is_told_otherwise = is_restart || downs.were_due;
    if (has_link(link.near) && (downs.flaps > 0 || !is_told_otherwise)) {
      Event& flap = add(EventKind::flap, link);
      add_rises(flap, link.near, link, [](Symptom symptom) { return symptom > Symptom::physical; });
      flap.amounts.flaps = downs.flaps;
    }
  }
  const PortRef before = facts_.earlier(link.near);
  if (before && before->rate && link.rate() && before->rate != link.rate()) {
    add(EventKind::rate_change, link).measurements = {{0, "gbps", link.rate()->gbps(), before->rate->gbps()},
                                                      {0, "width", link.rate()->width, before->rate->width}};
  }
  // A link that goes down drops packets, which is no news.
  Event errors{.kind = EventKind::errors};
  add_rises(errors, link.near, link, [&](Symptom symptom) {
    return symptom == Symptom::physical || (!was_down && symptom > Symptom::flap);
  });
  if (errors.measurements.empty()) return;
  errors.ends = facts_.ends_of(link);
  events_.push_back(std::move(errors));
}

void EventFinder::add_rises(Event& event, PortRef first_end, const Link& link,
                            const std::function<bool(Symptom)>& is_wanted) const {
  for (const PortRef port : link.near ? link.ends() : std::vector<PortRef>()) {
    const size_t place =
        first_end.node()->guid == port.node()->guid && first_end->number == port->number ? 0 : 1;
    facts_.delta(port).for_each([&](PortCounter counter, const Change& change) {
      if (change.count == 0 || change.is_total) return;
      const CounterInfo& info = describe(counter).info;
      if (!is_wanted(info.symptom)) return;
      event.measurements.push_back({place, std::string(info.name), change.count});
      if (info.symptom == Symptom::flap) return;
      uint64_t& amount =
          info.symptom == Symptom::physical ? event.amounts.bit_errors : event.amounts.other_errors;
      amount += std::min(change.count, all_ones(63) - amount);
    });
  }
}

void EventFinder::find_clears() {
  std::vector<NodeRef> cleared = facts_.sweep.topology->nodes();
  std::erase_if(cleared,
                [&](NodeRef node) { return !causes_.was_cleared(node) || restarted_.contains(node); });
  // Some sites clear the whole fabric every few minutes.
  constexpr size_t most_named = 16;
  if (cleared.size() > most_named)
    return events_.push_back({.kind = EventKind::cleared, .measurements = {{{}, "nodes", cleared.size()}}});
  sort_as_listed(cleared);
  for (const NodeRef node : cleared)
    events_.push_back({.kind = EventKind::cleared, .ends = {facts_.place(node)}});
}

std::optional<Event> change_of_modules(const Facts& facts, const Link& link) {
  Event event{.kind = EventKind::replaced};
  for (const PortRef end : link.ends()) {
    const auto& module = readings_of(facts.sweep, end).module;
    const auto& former = readings_of(*facts.evidence.baseline, facts.earlier(end)).module;
    if (module && former && !module->serial.empty() && module->serial != former->serial)
      event.measurements.push_back({event.ends.size(), "serial", module->serial, former->serial});
    event.ends.push_back(facts.place(end));
  }
  return event.measurements.empty() ? std::nullopt : std::optional(event);
}

std::optional<Event> change_of_masters(const SubnetManagers& before, const SubnetManagers& now) {
  const SubnetManagers old_masters = masters_among(before);
  const SubnetManagers masters = masters_among(now);
  const auto is_same = [](const SubnetManager& a, const SubnetManager& b) { return a.has_place_of(b); };
  if (std::ranges::is_permutation(old_masters, masters, is_same)) return std::nullopt;
  Event event{.kind = EventKind::sm_change,
              .measurements = {{{}, "masters", masters.size(), old_masters.size()}}};
  for (const SubnetManager& manager : masters.empty() ? old_masters : masters) {
    if (event.ends.size() < 2)
      event.ends.push_back(Place({.guid = manager.guid, .name = manager.name}, manager.port));
  }
  return event;
}

}  // namespace

std::vector<Event> find_events(const Sweep& sweep, const Sweep& remembered,
                               const std::optional<SubnetManagers>& managers_before,
                               const FormerPeer& former_peer) {
  FabricEvidence evidence{sweep, &remembered};
  evidence.suppressed.insert(PortCounter::xmit_wait);
  const Facts facts(evidence);
  std::vector<Event> events = EventFinder(facts, former_peer).find();
  for (const Link& link : sweep.physical ? facts.links : std::vector<Link>()) {
    if (auto change = change_of_modules(facts, link)) events.push_back(std::move(*change));
  }
  for (const std::string& subnet :
       managers_before&& sweep.managers ? subnets_of(*sweep.topology) : std::vector<std::string>()) {
    if (auto change =
            change_of_masters(managers_on(subnet, managers_before), managers_on(subnet, sweep.managers)))
      events.insert(events.begin(), std::move(*change));
  }
  for (Event& event : events) event.time = *sweep.time;
  return events;
}

}  // namespace rdmakit
