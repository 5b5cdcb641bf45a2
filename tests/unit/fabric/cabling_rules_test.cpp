// Nodes that are gone or silent, and known faults.
#include "analysis/fabric/acknowledge.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "source/settings/acknowledgements.hpp"
#include "unit/catch.hpp"
#include "unit/fabric/aged_fabric.hpp"

using namespace rdmakit;
using namespace rdmakit::testing;
using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

namespace {

/// Eight rails under four spines, after some months.
struct Cluster : AgedFabric {
  explicit Cluster(Shape chosen = {.rails = 8, .spines = 4}) : AgedFabric(chosen, 1) {
    age(150);
    pass_time(1h);
    plan = sweep();
    pass_time(1min);
  }
  void hang_host(unsigned host) {
    for (unsigned rail = 0; rail < shape.rails; ++rail) hang(adapter(host, rail).node());
  }
  Lines unplanned() const { return serious({sweep()}); }
  Lines planned() const { return serious({sweep(), &plan}); }

  Sweep plan;
};

}  // namespace

TEST_CASE("switches that lose power together are one finding that names each") {
  Cluster fabric;
  for (const NodeRef node :
       {fabric.leaf(2), fabric.leaf(3), fabric.leaf(4), fabric.spine(1), fabric.spine(2), fabric.spine(3)})
    fabric.power_off(node);
  const Sweep now = fabric.sweep();
  CHECK(fabric.planned() == Lines{"critical switch_down leaf2"});
  Lines named;
  const FabricFindings found = of_rule({now, &fabric.plan}, FabricRule::switch_down);
  for (const FabricEnd& end : found.at(0).ends) named.push_back(end.node->name);
  CHECK(named == Lines{"leaf2", "leaf3", "leaf4", "spine1", "spine2", "spine3"});
  CHECK(found[0].measured("nodes_cut_off") == 36U);
}

TEST_CASE("a dead switch does not swallow the damage on one of its cables") {
  Cluster fabric;
  fabric.add(fabric.uplink(1, 2), PortCounter::symbol_errors, 5000);
  fabric.power_off(fabric.spine(2));
  CHECK(fabric.planned() == Lines{"critical bit_errors leaf1/15", "critical switch_down spine2"});
}

TEST_CASE("one rail down is a cable, and all of them a host") {
  Cluster fabric;
  fabric.pull(fabric.adapter(3, 5));
  for (unsigned rail = 0; rail < 8; ++rail) fabric.pull(fabric.adapter(7, rail));
  CHECK(fabric.planned() == Lines{"warning cable_down leaf5/4", "warning host_down leaf0/8"});
}

TEST_CASE("a hung host with eight rails is no switch") {
  Cluster fabric;
  // The last host's ports border on the uplinks, so there the pattern could be either.
  const unsigned host = GENERATE(5U, 11U);
  fabric.hang_host(host);
  const Sweep now = fabric.sweep();
  const FabricFindings found = of_rule({now}, FabricRule::silent_ports);
  CHECK(fabric.unplanned() == Lines{fmt::format("critical silent_ports leaf0/{}", host + 1)});
  CHECK(found.at(0).members.size() == 8);
  CHECK((found[0].sign == Sign::like_a_host) == (host == 5));
  CHECK(fabric.planned() == Lines{fmt::format("critical silent_node leaf0/{}", host + 1)});
}

TEST_CASE("a hung spine is a switch, and unrelated hung hosts are not") {
  Cluster fabric({.rails = 1, .leaves_per_rail = 3, .spines = 3});
  SECTION("a spine") {
    fabric.hang(fabric.spine(1));
    CHECK(fabric.unplanned() == Lines{"critical silent_switch leaf0/14"});
    CHECK(fabric.planned() == Lines{"critical silent_switch spine1"});
  }
  SECTION("a host on each leaf") {
    for (const unsigned host : {3U, 19U, 35U}) fabric.hang_host(host);
    CHECK(fabric.unplanned() == Lines{"critical silent_node leaf0/4", "critical silent_node leaf1/8",
                                      "critical silent_node leaf2/12"});
  }
}

TEST_CASE("silence is blamed on a lossy path only if the losses can explain it") {
  Cluster fabric;
  fabric.hang(fabric.adapter(4, 2).node());
  fabric.add(fabric.uplink(3), PortCounter::symbol_errors, 700);
  Sweep now = fabric.sweep();
  now.losses = {.sent = 2000, .lost = 400, .agents = 90, .tries = 4};
  CHECK(serious({now}) == Lines{"critical bit_errors leaf3/13", "warning lossy_management -"});
  CHECK(of_rule({now}, FabricRule::lossy_management)[0].members.size() == 1);
  for (const QueryLosses few : {QueryLosses{2000, 50, 40, 4}, QueryLosses{2000, 400, 2, 4}}) {
    now.losses = few;
    CHECK(serious({now}) == Lines{"critical bit_errors leaf3/13", "critical silent_node leaf2/5"});
  }
}

TEST_CASE("a known fault is info until its entry expires, and only inside the selection") {
  Cluster fabric;
  fabric.add(fabric.adapter(2, 1), PortCounter::symbol_errors, 700);
  fabric.add(fabric.adapter(3, 1), PortCounter::symbol_errors, 700);
  fabric.hang_host(6);
  fabric.power_off(fabric.spine(3));
  const Sweep now = fabric.sweep();
  const FabricCheck check{now, &fabric.plan};
  Lines warnings;
  const Warn warn = [&](const std::string& text) { warnings.push_back(text); };
  const auto with = [&](const std::string& text) {
    FabricFindings findings = apply_rules(check);
    acknowledge(findings, check,
                parse_acknowledgements({"known", text}, parse_rfc3339("2026-01-05T12:00:00Z").value(), warn),
                warn);
    return serious(group_by_cause(std::move(findings)));
  };
  CHECK(with("h[2,6] 2026-02-01 rack work, ticket 7\nspine3\t2026-01-05T13:00:00Z\tordered") ==
        Lines{"critical bit_errors leaf1/4"});
  CHECK(warnings.empty());
  CHECK(with("leaf1/3 2026-01-01 old\nleaf0/16 2026-02-01 one cable\nnobody 2026-02-01 typo").size() == 4);
  CHECK(warnings == Lines{"known:1: the entry for leaf1/3 has expired (old)",
                          "known:2: the entry for leaf0/16 matches no finding",
                          "known:3: the entry for nobody matches no node or port"});
}

TEST_CASE("acknowledgements read as people type them and spreadsheets save them") {
  const auto read = [](const std::string& text) {
    return parse_acknowledgements({"f", text}, WallTime(), [](const std::string&) {});
  };
  for (const char* text : {"gpu[1-2],leaf7/3 2026-01-09 why, then",
                           "Hosts;Until;Reason\n;;\ngpu[1-2],leaf7/3;2026-01-09 18:00;why, then",
                           "\"gpu[1-2],leaf7/3\",2026-01-09t18:00,\"why, then\"",
                           "# c\ngpu[1-2], leaf7/3\t9999-12-31\twhy, then"}) {
    const auto entries = read(text);
    CHECK(entries.at(0).names == Lines{"gpu1", "gpu2", "leaf7/3"});
    CHECK(entries[0].reason == "why, then");
    CHECK(entries[0].expiry > parse_rfc3339("2026-01-08T00:00:00Z").value());
  }
  CHECK_THROWS_WITH(read("\ngpu1 01/09/2026 why"), Says("f:2:") && Says("2026-01-09"));
  CHECK_THROWS_WITH(read("gpu1 2026-01-09"), Says("f:1: give a reason"));
}

TEST_CASE("only plain names are hosts, and a folded hostlist expands to the same") {
  const auto host = [](const char* name) { return host_of({.type = NodeType::ca, .name = name}); };
  CHECK(host("gpu001.cluster mlx5_0") == "gpu001");
  for (const char* unsafe :
       {"ALL mlx5_0", "$(reboot) x", "a,b x", "-f x", "MT4129 ConnectX7 Mellanox Technologies", ""})
    CHECK_FALSE(host(unsafe));

  CHECK(fold_hostlist({"g10", "g9", "g011", "g012", "login", "g9", "r1n2"}) == "g[9-10,011-012],login,r1n2");
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::set<std::string> hosts;
    while (hosts.size() < 20)
      hosts.insert(fmt::format("{}{:0{}}", random() % 2 == 0 ? "a" : "r1-", random() % 25, 1 + random() % 3));
    const Lines expanded = expand_hostlist(fold_hostlist({hosts.begin(), hosts.end()}));
    REQUIRE((expanded.size() == hosts.size() && std::set(expanded.begin(), expanded.end()) == hosts));
  }
}
