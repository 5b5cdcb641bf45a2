#include "model/fabric/paths.hpp"
#include "model/fabric/route_tree.hpp"
#include "model/fabric/switch_graph.hpp"
#include "rules/fabric/exposure.hpp"
#include "unit/catch.hpp"
#include "unit/support/aged_fabric.hpp"
#include "unit/support/findings.hpp"

namespace rdmakit::testing {
namespace {

/// Switches that are cabled at random, with adapters on some, and every distance worked out the slow way.
struct Tangle {
  static constexpr size_t switch_count = 9;
  static constexpr unsigned far = 99;

  explicit Tangle(unsigned seed) : random(seed) {
    for (size_t index = 0; index < switch_count; ++index) {
      const NodeRef node = add(NodeType::switch_);
      if (index > 0) cable(node, any_switch(index));
    }
    for (int extra = 0; extra < 7; ++extra) cable(any_switch(), any_switch());
    for (int host = 0; host < 10; ++host) cable(add(NodeType::ca), any_switch());
    for (auto& row : distance) row.fill(far);
    for (size_t index = 0; index < switch_count; ++index) distance[index][index] = 0;
    for (size_t round = 0; round < switch_count; ++round) {
      for (const PortRef port : between_switches()) {
        for (auto& row : distance) row[at(port)] = std::min(row[at(port)], row[at(port.peer())] + 1);
      }
    }
  }

  static size_t at(PortRef port) { return index_of(port.node().id()); }
  NodeRef any_switch(size_t among = switch_count) { return builder.topology().nodes()[random() % among]; }
  NodeRef add(NodeType type) {
    const NodeRef node = builder.add_node(builder.topology().node_count() + 1);
    builder.edit(node).type = type;
    return node;
  }
  PortRef add_port(NodeRef node) {
    const PortRef port = builder.add_port(node, static_cast<PortNumber>(node.port_count() + 1));
    builder.edit(port).lid = static_cast<Lid>(node->guid * 20);
    return port;
  }
  void cable(NodeRef a, NodeRef b) {
    const PortRef near = add_port(a);
    builder.connect(near, add_port(b));
  }
  std::vector<PortRef> between_switches() const {
    auto ports = builder.topology().ports();
    std::erase_if(ports,
                  [](PortRef port) { return !port.node()->is_switch() || !port.peer().node()->is_switch(); });
    return ports;
  }
  bool leads_toward(PortRef exit, size_t target) const {
    return distance[target][at(exit.peer())] + 1 == distance[target][at(exit)];
  }
  uint64_t count_paths(size_t from, size_t to) const {
    uint64_t paths = from == to ? 1 : 0;
    for (const PortRef exit : between_switches()) {
      if (at(exit) == from && leads_toward(exit, to)) paths += count_paths(at(exit.peer()), to);
    }
    return paths;
  }
  /// Tables that take some shortest path, but for the entries that `spoil` changes.
  template <class Spoil>
  Sweep routed(const Spoil& spoil) {
    Sweep sweep = builder.sweep();
    sweep.job = all_adapters(*sweep.topology);
    sweep.routed = {sweep.job, sweep.job};
    auto tables = std::make_shared<ForwardingTables>();
    for (const NodeRef node : sweep.topology->nodes()) {
      std::map<size_t, ForwardingTables::Block> blocks;
      for (const Endpoint& to : node->is_switch() ? sweep.job : Endpoints()) {
        auto exits = node.ports();
        std::erase_if(exits, [&](PortRef exit) {
          return exit.peer() != to.port &&
                 (!exit.peer().node()->is_switch() || !leads_toward(exit, at(to.port.peer())));
        });
        blocks[to.lids[0] / 64][to.lids[0] % 64] = spoil(node, to, exits[random() % exits.size()]->number);
      }
      tables->set_top(node, 1000);
      for (const auto& [index, block] : blocks) tables->set_block(node, index, block);
    }
    sweep.tables = tables;
    return sweep;
  }

  std::mt19937 random;
  SweepBuilder builder;
  std::array<std::array<unsigned, switch_count>, switch_count> distance{};
};

PortNumber unspoilt(NodeRef /*node*/, const Endpoint& /*to*/, PortNumber exit) {
  return exit;
}

template <class Visit>
void for_each_pair(const Sweep& sweep, const Visit& visit) {
  Trace trace;
  for (const Endpoint& from : sweep.job) {
    for (const Endpoint& to : sweep.job) {
      if (from.port == to.port) continue;
      follow_route(*sweep.tables, from, to, to.lids[0], trace);
      visit(trace);
    }
  }
}

}  // namespace

TEST_CASE("a job's cables are those on some shortest path between two of its adapters") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Tangle tangle(seed);
    Endpoints job = all_adapters(tangle.builder.topology());
    job.resize(2 + seed % 4);
    const SwitchGraph graph(tangle.builder.topology());
    const Selection selected = graph.shortest_paths(job);
    for (const PortRef port : tangle.between_switches()) {
      bool is_used = false;
      for (const Endpoint& a : job) {
        for (const Endpoint& b : job) {
          const auto& from_a = tangle.distance[Tangle::at(a.port.peer())];
          const auto& from_b = tangle.distance[Tangle::at(b.port.peer())];
          is_used = is_used || from_a[Tangle::at(port)] + 1 + from_b[Tangle::at(port.peer())] ==
                                   from_a[Tangle::at(b.port.peer())];
        }
      }
      REQUIRE(selected.contains(port) == is_used);
    }
    REQUIRE(graph.count_shortest_paths(job[0], job[1]) ==
            tangle.count_paths(Tangle::at(job[0].port.peer()), Tangle::at(job[1].port.peer())));
  }
}

TEST_CASE("exposure is the share of pairs whose route crosses any place of a finding") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Tangle tangle(seed);
    const Sweep sweep = tangle.routed(unspoilt);
    const auto ports = sweep.topology->ports();
    Findings findings{Finding(*fabric_rules().back(), Severity::warning)};
    Selection marked;
    for (int place = 0; place < 3; ++place) {
      const PortRef port = ports[tangle.random() % ports.size()];
      findings[0].members.push_back({FabricPlaces().place(port)});
      marked.insert_cable(port);
    }
    double crossing = 0;
    for_each_pair(sweep, [&](const Trace& trace) { crossing += marked.contains_any(trace.hops) ? 1 : 0; });
    add_exposure(findings, sweep);
    REQUIRE(findings[0].exposure == crossing / 90);
  }
}

TEST_CASE("every broken route is in one finding, and sound tables give none") {
  size_t all_broken = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    Tangle tangle(seed);
    const Sweep sound = tangle.routed(unspoilt);
    // Shortest paths in a mesh arrive, but may be uneven, and may wait for each other.
    const std::set<std::string_view> of_any_mesh{"route_imbalance", "uplinks", "credit_loop"};
    for (const Finding& finding : findings_of({.sweep = sound, .all_routes = true}))
      REQUIRE(of_any_mesh.contains(finding.rule->name));

    const Sweep spoilt = tangle.routed([&](NodeRef node, const Endpoint&, PortNumber exit) {
      return tangle.random() % 20 == 0 ? static_cast<PortNumber>(tangle.random() % (node.port_count() + 2))
                                       : exit;
    });
    size_t broken = 0;
    for_each_pair(spoilt, [&](const Trace& trace) { broken += trace.is_broken() ? 1U : 0U; });
    long double reported = 0;
    for (const Finding& finding : findings_of({.sweep = spoilt, .all_routes = true})) {
      if (finding.severity == Severity::critical)
        reported += finding.measured("routes").value.number().value_or(0);
    }
    REQUIRE(reported == broken);
    all_broken += broken;
  }
  REQUIRE(all_broken > 100);
}

TEST_CASE("a switch that has lost its table is one finding, at that switch") {
  Tangle tangle(3);
  const NodeRef leaf = all_adapters(tangle.builder.topology())[0].first_switch();
  const Sweep sweep = tangle.routed([&](NodeRef node, const Endpoint&, PortNumber exit) {
    return node == leaf ? ForwardingTables::no_route : exit;
  });
  const Findings findings = findings_of({sweep});
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].rule->name == "route_hole");
  CHECK(findings[0].ends.at(0).guid() == leaf->guid);
  CHECK(findings[0].member_count() >= 9);
}

TEST_CASE("a tree of routes agrees with following each route, whatever the tables hold") {
  std::mt19937 random(26);
  std::set<Outcome> seen;
  for (unsigned round = 0; round < 20; ++round) {
    AgedFabric fabric({.rails = 2, .hosts_per_leaf = 3, .spines = 2}, round);
    fabric.pull(fabric.uplink(1));
    const Sweep sweep = fabric.sweep();
    ForwardingTables tables;
    for (const NodeRef node : sweep.topology->nodes()) {
      if (!node->is_switch() || random() % 10 == 0) continue;
      ForwardingTables::Block block{};
      for (PortNumber& exit : block) exit = static_cast<PortNumber>(random() % (node.port_count() + 2));
      tables.set_top(node, ForwardingTables::block_size - 1);
      tables.set_block(node, 0, block);
    }
    const Endpoints adapters = all_adapters(*sweep.topology);
    RouteTree tree(*sweep.topology, tables);
    Trace trace;
    for (const Endpoint& to : adapters) {
      tree.aim_at(to, to.lids.at(0));
      for (const Neighbours& senders : group_by_switch(adapters)) {
        follow_route(tables, *senders.members[0], to, to.lids[0], trace);
        CHECK(tree.outcome_from(senders, *senders.members[0]) == trace.outcome);
        seen.insert(trace.outcome);
      }
    }
  }
  CHECK(seen.size() == 6);
}

}  // namespace rdmakit::testing
