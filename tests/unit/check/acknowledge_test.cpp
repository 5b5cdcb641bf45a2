#include "base/text.hpp"
#include "source/settings/acknowledgements.hpp"
#include "unit/support/built_host.hpp"
#include "unit/support/cluster.hpp"

namespace rdmakit::testing {

namespace {

std::vector<Acknowledgement> entry_for(const std::string& name) {
  return {{name, {name}, {}, "ticket"}};
}

/// The adapters of node17 that the entry covers, by its own check.
std::string covered_on_host(const std::string& name, const std::string& host_name) {
  BuiltHost host;
  for (size_t index = 0; index < 2; ++index)
    host.take_down(index).devices[index].name = host.port(index).device = fmt::format("mlx5_{}", index);
  Lines covered;
  for (const Finding& finding : check_host({.host = host, .name = host_name}, entry_for(name))) {
    if (finding.acknowledged) covered.push_back(finding.ends[0].device());
  }
  return join(covered, " ");
}

/// The same by a check of the fabric.
std::string covered_on_fabric(const std::string& name, const std::string& host_name) {
  SweepBuilder builder(AgedFabric({.rails = 2, .hosts_per_leaf = 1}).sweep());
  for (const PortRef port : builder.topology().ports()) {
    if (port.node()->is_switch()) continue;
    builder.edit(port.node()).name = fmt::format("{} {}", host_name, NodeName(port.node()->name).device);
    builder.sweep().sample(port).set(PortCounter::symbol_errors, 700);
  }
  const Sweep sweep = std::move(builder).finish();
  Lines covered;
  for (const Finding& finding : check_fabric({sweep}, entry_for(name)).findings) {
    if (finding.acknowledged) covered.push_back(finding.ends[1].device());
  }
  return join(covered, " ");
}

}  // namespace

TEST_CASE("an entry names the same adapters on their host and on the fabric") {
  const std::map<std::string, std::string> covered{
      {"node17", "mlx5_0 mlx5_1"},
      {"NODE17.cluster", "mlx5_0 mlx5_1"},
      {"node*", "mlx5_0 mlx5_1"},
      {"node17 mlx5_0", "mlx5_0"},
      {"node17.cluster MLX5_1", "mlx5_1"},
      {"*.cluster mlx5_1", "mlx5_1"},
      {"node17 mlx5_1/1", "mlx5_1"},
      {"node17.cluster mlx5_9", ""},
      {"*.cluster mlx5_9", ""},
      {"node17 mlx5_0/2", ""},
      {"node1 mlx5_0", ""},
      {"node17.other", ""},
      {"*.other", ""},
      {"node*1", ""},
  };
  for (const auto& [name, devices] : covered) {
    CAPTURE(name);
    CHECK(covered_on_host(name, "node17.cluster") == devices);
    CHECK(covered_on_fabric(name, "node17.cluster") == devices);
  }
}

TEST_CASE("a device alone, or any host of a domain, is taken to mean this host only on the host itself") {
  for (const char* name : {"MLX5_0", "mlx5_0/1", "*.cluster mlx5_0"}) {
    CAPTURE(name);
    CHECK(covered_on_host(name, "node17") == "mlx5_0");
    CHECK(covered_on_fabric(name, "node17").empty());
  }
  CHECK(covered_on_fabric("node17.other", "node17").empty());
}

TEST_CASE("a port after a domain is still a port") {
  for (const char* name : {"node17.cluster/2", "*.cluster/2", "node17.cluster/mlx5_9"}) {
    CAPTURE(name);
    CHECK(covered_on_host(name, "node17").empty());
    CHECK(covered_on_fabric(name, "node17").empty());
  }
}

TEST_CASE("a pattern for short names covers no switch by its whole description") {
  const auto is_covered = [](const std::string& pattern) {
    SweepBuilder builder(AgedFabric({.rails = 1, .hosts_per_leaf = 1, .spines = 1}).sweep());
    const NodeRef spine = builder.topology().find_node(1);
    builder.edit(spine).name = "MF0;spine0:MQM8700/U1";
    builder.sweep().sample(spine.port(1)).set(PortCounter::symbol_errors, 700);
    const Sweep sweep = std::move(builder).finish();
    return check_fabric({sweep}, entry_for(pattern)).findings.at(0).acknowledged.has_value();
  };
  CHECK(is_covered("spine*"));
  CHECK_FALSE(is_covered("m*"));
  CHECK_FALSE(is_covered("*1"));
}

TEST_CASE("acknowledged ports excuse the port count only as far as they explain it") {
  const auto with = [](unsigned ports, const std::string& name) {
    return verdicts_of(
        check_host({BuiltHost().take_down(0), {.ports = ports}, nullptr, "node"}, entry_for(name)));
  };
  CHECK(with(2, "a0/1") == Verdicts{"info too_few_ports", "info port_down a0/1"});
  CHECK(with(3, "a0") == Verdicts{"critical too_few_ports", "info port_down a0/1"});
  CHECK(with(3, "node.example.org") == Verdicts{"info too_few_ports", "info port_down a0/1"});
  CHECK(with(2, "a1") == Verdicts{"critical too_few_ports", "critical port_down a0/1"});
}

TEST_CASE("a known fault is info until its entry expires, and only inside the selection") {
  Cluster fabric;
  fabric.add(fabric.adapter(2, 1), PortCounter::symbol_errors, 700);
  fabric.add(fabric.adapter(3, 1), PortCounter::symbol_errors, 700);
  fabric.hang_host(6);
  fabric.power_off(fabric.spine(3));
  const Sweep now = fabric.sweep();
  const FabricEvidence check{now, &fabric.plan};
  Lines warnings;
  const Warn warn = [&](const std::string& text) { warnings.push_back(text); };
  const auto with = [&](const std::string& text) {
    const auto entries =
        parse_acknowledgements({"known", text}, parse_rfc3339("2026-01-05T12:00:00Z").value(), warn);
    return serious(check_fabric(check, entries, warn).findings);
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

}  // namespace rdmakit::testing
