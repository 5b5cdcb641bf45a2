#include "check/engine.hpp"
#include "analysis/consensus.hpp"
#include "rules/workload/check.hpp"
#include "unit/support/built_host.hpp"
#include "unit/support/cluster.hpp"

namespace rdmakit::testing {

TEST_CASE("a group keeps each of its findings whole, with its own place") {
  Cluster fabric;
  fabric.hang_host(6);
  const Findings found = of_rule({fabric.sweep(), &fabric.plan}, "silent_node");
  REQUIRE(found.size() == 1);
  Lines adapters;
  for (const Finding& part : found[0].parts) {
    CHECK((part.rule == found[0].rule && part.severity == Severity::critical));
    adapters.push_back(part.ends.at(1).host() + " " + part.ends[1].device());
  }
  CHECK(adapters == Lines{"h6 mlx5_0", "h6 mlx5_1", "h6 mlx5_2", "h6 mlx5_3", "h6 mlx5_4", "h6 mlx5_5",
                          "h6 mlx5_6", "h6 mlx5_7"});
}

namespace {

Lines hosts_to_drain(const Findings& findings) {
  Lines hosts;
  for (const Place& place : places_to_drain(findings)) {
    if (!place.host().empty()) hosts.push_back(place.host());
  }
  return hosts;
}

}  // namespace

TEST_CASE("each rule says whether its hosts are drained") {
  Cluster fabric;
  fabric.add(fabric.adapter(2), PortCounter::symbol_errors, 700);
  fabric.hang(fabric.adapter(4).node());
  Sweep now = fabric.sweep();
  CHECK(hosts_to_drain(findings_of({now, &fabric.plan})) == Lines{"h4", "h2"});
  now.losses = {.sent = 2000, .lost = 400, .agents = 90, .tries = 4};
  CHECK(hosts_to_drain(findings_of({now, &fabric.plan})) == Lines{"h2"});
  CHECK(hosts_to_drain(check_host({.host = BuiltHost().take_down(0), .name = "node.cluster"})) ==
        Lines{"node"});
}

TEST_CASE("no tool has two rules of one name") {
  for (const Rules& rules : {fabric_rules(), host_rules(), workload_rules()}) {
    std::set<std::string_view> names;
    for (const Rule* rule : rules) CHECK(names.insert(rule->name).second);
  }
}

TEST_CASE("an adapter is the same place from its host and from the fabric") {
  const AgedFabric fabric;
  const PortRef port = fabric.adapter(1, 2);
  const Place on_fabric = FabricPlaces().place(port);
  const Place on_host = device_place(host_place("h1.cluster"), "mlx5_2", port.node()->guid).at_port(1);
  CHECK((on_fabric.key() == on_host.key() && on_fabric.host() == on_host.host() &&
         on_fabric.device() == on_host.device()));
  CHECK(Lines{on_fabric.text(), on_host.text()} == Lines{"h1 mlx5_2 port 1", "mlx5_2/1"});
}

TEST_CASE("a consensus tells a majority from a tie, and counts nothing that was not read") {
  Consensus<int> values;
  values.add(std::nullopt);
  CHECK(values.agreement() == Agreement::unread);
  for (const int value : {1, 2}) values.add(value);
  CHECK((values.agreement() == Agreement::tie && values.usual() == 2));
  for (const int value : {1, 3}) values.add(value);
  CHECK((values.agreement() == Agreement::plurality && values.usual() == 1));
  values.add(1);
  CHECK((values.agreement() == Agreement::majority && values.agreeing() == 3 && values.size() == 5));
}

}  // namespace rdmakit::testing
