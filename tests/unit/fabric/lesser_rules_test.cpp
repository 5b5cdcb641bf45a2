// The rules that the aged generator plants no fault for: each on a noisy fabric, beside its near miss.
#include "unit/catch.hpp"
#include "unit/fabric/aged_fabric.hpp"

using namespace rdmakit;
using namespace rdmakit::testing;
using namespace std::chrono_literals;

namespace {

/// A sweep to edit, taken after a baseline and some more reboots that spared the first hosts.
struct Scene : SweepBuilder {
  explicit Scene(const AgedFabric& fabric)
      : SweepBuilder(fabric.sweep()), host(twin(fabric.adapter(1))), other(twin(fabric.adapter(2))) {}

  PortRef twin(PortRef port) const { return topology().find_port(port.node()->guid, port->number); }
  void raise(PortCounter counter) { sweep().sample(host).set(counter, 50'000); }
  void fail(GapKind kind, const std::string& attribute, bool leaves_counters = false) {
    Gap gap = gap_at(kind, host);
    gap.attribute = attribute;
    add_gap(gap);
    if (!leaves_counters) sweep().sample(host) = PortSample();
  }
  void select_only(PortRef wanted) {
    sweep().selected = {};
    sweep().selected.insert(wanted);
  }

  PortRef host;
  PortRef other;
};

struct RuleCase {
  FabricRule rule;
  Severity severity;
  void (*fault)(Scene&);
  void (*near_miss)(Scene&);
};

void replace_host(Scene& scene, PortNumber number) {
  const NodeRef node = scene.add_node(0xfeed);
  scene.edit(node) = {0xfeed, NodeType::ca, "spare mlx5_0"};
  // The fourth host was unplugged from the next port.
  const PortRef vacant = scene.other.peer().node().port(scene.other.peer()->number + 1);
  scene.connect(vacant, scene.add_port(node, number));
}

void silence(Scene& scene, bool is_elsewhere) {
  Gap gap = gap_at(GapKind::silent_neighbor, scene.host.peer());
  gap.elsewhere = is_elsewhere;
  scene.add_gap(gap);
  scene.select_only(is_elsewhere ? scene.other : scene.host.peer());
  scene.disconnect(scene.host);
}

std::vector<RuleCase> rule_cases() {
  using enum FabricRule;
  using enum Severity;
  return {
      {unread_node, warning, [](Scene& s) { s.fail(GapKind::counter_query, "PortCounters"); },
       [](Scene& s) { s.fail(GapKind::counter_query, "PortCountersExtended", true); }},
      {stale_topology, warning, [](Scene& s) { s.fail(GapKind::stale_lid, "NodeInfo"); },
       [](Scene& s) { s.fail(GapKind::counter_query, "PortCounters"); }},
      {silent_elsewhere, info, [](Scene& s) { silence(s, true); }, [](Scene& s) { silence(s, false); }},
      {node_not_found, warning, [](Scene& s) { s.add_gap({.kind = GapKind::not_found, .name = "h99"}); },
       [](Scene& s) {
         s.add_gap({.kind = GapKind::not_found, .name = "h99"});
         s.sweep().whole = false;
       }},
      {no_link, warning,
       [](Scene& s) {
         const PortRef empty = s.add_port(s.host.peer().node(), 99);
         s.edit(empty).state = PortState::down;
         s.select_only(empty);
       },
       [](Scene& s) { s.edit(s.add_port(s.host.peer().node(), 99)).state = PortState::down; }},
      {wrong_cable, warning,
       [](Scene& s) {
         const PortRef first = s.host.peer();
         s.connect(s.host, s.other.peer());
         s.connect(s.other, first);
       },
       [](Scene& s) { s.edit(s.host.node()).name = "renamed mlx5_0"; }},
      {node_replaced, warning, [](Scene& s) { replace_host(s, 1); }, [](Scene& s) { replace_host(s, 2); }},
      {duplicate_guid, critical, [](Scene& s) { s.add_gap(gap_at(GapKind::duplicate_guid, s.host.peer())); },
       [](Scene& s) { s.edit(s.host.node()).name = s.other.node()->name; }},
      {duplicate_lid, critical, [](Scene& s) { s.edit(s.host).lid = s.other->lid; },
       [](Scene& s) { s.edit(s.host).lid = 5000; }},
      {no_lid, warning, [](Scene& s) { s.fail(GapKind::not_configured, ""); },
       [](Scene& s) {
         s.fail(GapKind::not_configured, "");
         s.edit(s.host).state = PortState::init;
       }},
      {link_not_active, warning, [](Scene& s) { s.edit(s.host).state = PortState::armed; },
       [](Scene& s) { s.edit(s.host).state = PortState::unknown; }},
      {damage_elsewhere, info, [](Scene& s) { s.raise(PortCounter::rcv_remote_physical_errors); },
       [](Scene& s) { s.raise(PortCounter::rcv_errors); }},
      {management_drops, info, [](Scene& s) { s.raise(PortCounter::vl15_dropped); },
       [](Scene& s) { s.raise(PortCounter::xmit_discards); }},
      {link_down_unknown, info,
       [](Scene& s) {
         const PortRef unplanned = s.add_port(s.host.peer().node(), 99);
         s.sweep().sample(unplanned).set(PortCounter::link_downed, 3);
       },
       [](Scene& s) { s.sweep().sample(s.host).set(PortCounter::link_downed, 200); }},
      {counter_stuck, info,
       [](Scene& s) { s.sweep().sample(s.host).set(PortCounter::symbol_errors, 65'535, true); },
       [](Scene& s) { s.sweep().sample(s.host).set(PortCounter::symbol_errors, 65'534); }},
      {traffic_counter_stuck, info,
       [](Scene& s) { s.sweep().sample(s.host).set(PortCounter::xmit_wait, 0xffff'ffff, true); },
       [](Scene& s) { s.sweep().sample(s.host).set(PortCounter::xmit_wait, 0xffff'ffff); }},
  };
}

}  // namespace

TEST_CASE("each lesser rule fires on a noisy fabric, and not on its near miss") {
  AgedFabric fabric({}, 1);
  fabric.age(100);
  fabric.pass_time(1h);
  const Sweep baseline = fabric.sweep();
  for (unsigned host = 3; host < fabric.host_count(); ++host) fabric.reboot(host);
  fabric.pull(fabric.adapter(3));
  fabric.pass_time(10min);
  for (const RuleCase& each : rule_cases()) {
    const auto severities_after = [&](void (*edit)(Scene&)) {
      Scene scene(fabric);
      edit(scene);
      const Sweep sweep = std::move(scene).finish();
      // These two are about nodes that no baseline knows.
      const bool is_unplanned =
          each.rule == FabricRule::silent_elsewhere || each.rule == FabricRule::node_not_found;
      const Sweep* since = is_unplanned ? nullptr : &baseline;
      std::set<Severity> severities;
      for (const FabricFinding& finding : of_rule({sweep, since}, each.rule))
        severities.insert(finding.severity);
      return severities;
    };
    CAPTURE(describe(each.rule)->name);
    CHECK(severities_after(each.fault) == std::set{each.severity});
    CHECK(severities_after(each.near_miss).empty());
  }
}
