#include <random>
#include <set>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_filter.hpp"
#include "unit/catch.hpp"
#include "unit/support/findings.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

TEST_CASE("hostlists expand as Slurm's do") {
  CHECK(expand_hostlist("gpu[009-011,7], r[1-2]n[1-2],x") ==
        Lines{"gpu009", "gpu010", "gpu011", "gpu7", "r1n1", "r1n2", "r2n1", "r2n2", "x"});
  for (const char* bad :
       {"", "a[", "a]", "a[[1]]", "a[]", "a[2-1]", "a[x]", "a[0-999][0-999]", "a[1-4294967295]"}) {
    CHECK_THROWS_AS(expand_hostlist(bad), UsageError);
  }
}

TEST_CASE("a name selects by host, by switch name and by port") {
  HandBuilt fabric = leaf_with_hosts(11);
  fabric.node(1).name = "MF0;Leaf7:MQM8700/U1";
  fabric.node(101).name = "h1.cluster mlx5_0";
  apply_filter(fabric.sweep(), {.names = {"H1", "leaf7/3", "nobody"}});
  std::vector<Guid> selected;
  for (const PortRef port : fabric.topology().ports()) {
    if (fabric.sweep().selected.contains(port)) selected.push_back(port.node()->guid);
  }
  std::sort(selected.begin(), selected.end());
  CHECK(selected == std::vector<Guid>{1, 1, 101, 103});
  CHECK(fabric.sweep().gaps.at(0).name == "nobody");
}

TEST_CASE("Quantum-2's ports get their front-panel labels, which select them too") {
  const PortNumber ports = GENERATE(as<PortNumber>(), 65, 129);
  HandBuilt fabric = leaf_with_hosts(ports);
  fabric.node(1).device_id = 0xd2f2;
  fabric.node(1).name = "MF0;leaf7:MQM9700/U1";
  fabric.settle_names();
  const Lines labels{fabric.port(1, 3).label, fabric.port(1, 64).label, fabric.port(1, 65).label};
  CHECK(labels == (ports == 65 ? Lines{"1/2/1", "1/32/2", ""} : Lines(3)));
  apply_filter(fabric.sweep(),
               {.names = {"leaf7/1/2/1", "MF0;leaf7:MQM9700/U1/1/2/2"}, .guids = {{1, "1/3/1"}}});
  CHECK(fabric.sweep().selected.size() == (ports == 65 ? 5 : 0));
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

}  // namespace rdmakit::testing
