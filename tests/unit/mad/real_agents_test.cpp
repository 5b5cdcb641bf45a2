// Agents that are slow, silent, protected by keys, or wrong about their wide counters.
#include "source/mad/local_port.hpp"
#include "source/settings/host_settings.hpp"
#include "unit/mad/star.hpp"
#include "unit/support/findings.hpp"

using namespace rdmakit;
using namespace rdmakit::testing;
using namespace std::chrono_literals;

TEST_CASE("the narrow error counter is right, unless it is stuck and the wide one is larger") {
  struct Case {
    uint64_t narrow, wide, value;
    bool saturated, invalid;
  };
  const Case expected = GENERATE(Case{28, 0, 28, false, false}, Case{28, 900, 28, false, false},
                                 Case{65535, 0, 65535, true, false}, Case{65535, 70000, 70000, false, false},
                                 Case{65535, ~uint64_t{0} - 1900, 65535, true, true},
                                 Case{7, uint64_t{1} << 63, 7, false, true});
  const bool wide_comes_first = GENERATE(false, true);
  Star star;
  star.a.pma_mask_2 = 2;
  star.a.ports[1].symbol_errors = expected.narrow;
  star.a.ports[1].wide_symbol_errors = expected.wide;
  star.script = [&](ScriptedFabric::Exchange& exchange) {
    if (wide_comes_first && exchange.is_counter_query() && exchange.attribute() == IB_GSI_PORT_COUNTERS)
      exchange.replies[0].first = 5ms;
  };
  const PortSample sample = counters_in(star.sweep(), star.a, 1);
  CHECK(sample[PortCounter::symbol_errors] == expected.value);
  CHECK(sample.saturated(PortCounter::symbol_errors) == expected.saturated);
  CHECK(sample.invalid(PortCounter::symbol_errors) == expected.invalid);
}

TEST_CASE("waits do not leap after a clear of only the narrow counter") {
  const auto waits = [](uint64_t narrow, uint64_t wide) {
    PortSample sample;
    set_from_narrow_and_wide(sample, PortCounter::xmit_wait, narrow, wide);
    return sample[PortCounter::xmit_wait];
  };
  constexpr uint64_t before_the_clear = uint64_t{1} << 40;
  CHECK(waits(7, before_the_clear + 7) == before_the_clear + 7);
  CHECK(waits(7, 0) == 7);
}

TEST_CASE("a wide 0 alone is not taken for no errors, and impossible traffic is absent") {
  Star star;
  star.a.pma_mask_2 = 2;
  star.a.ports[1].wide_symbol_errors = 0;
  star.b.ports[1].xmit_data = ~uint64_t{0} - 5;
  star.script = [&](ScriptedFabric::Exchange& exchange) {
    if (exchange.node == &star.a && exchange.is_counter_query() &&
        exchange.attribute() == IB_GSI_PORT_COUNTERS)
      exchange.time_out();
  };
  const Sweep sweep = star.sweep();
  CHECK_FALSE(counters_in(sweep, star.a, 1)[PortCounter::symbol_errors]);
  CHECK(counters_in(sweep, star.a, 1)[PortCounter::xmit_data]);
  CHECK_FALSE(counters_in(sweep, star.b, 1)[PortCounter::xmit_data]);
  CHECK(counters_in(sweep, star.b, 1).invalid(PortCounter::xmit_data));
}

TEST_CASE("agents slower than the timeout are read whole, and are not buried under repeats") {
  const auto service_time = GENERATE(210ms, 250ms, 268ms, 450ms, 700ms);
  CAPTURE(service_time.count());
  Star star;
  for (auto& node : star.nodes) node.service_time = service_time;
  const Sweep sweep = star.sweep();
  CAPTURE(problems_in(sweep));
  CHECK(check_values(sweep, star) == 7);
  Star quick;
  quick.sweep();
  CHECK(star.log.size() <= 2 * quick.log.size());
}

TEST_CASE("a late reply to the first try counts when every repeat is lost") {
  Star star;
  int tries = 0;
  star.script = [&](ScriptedFabric::Exchange& exchange) {
    if (exchange.node != &star.a || exchange.is_counter_query() || exchange.attribute() != IB_ATTR_NODE_INFO)
      return;
    exchange.replies[0].first = 790ms;
    if (++tries > 1) exchange.time_out();
  };
  CHECK(problems_in(star.sweep()).empty());
  CHECK(tries == 4);
}

TEST_CASE("silent nodes wait their turn behind healthy ones, and never overfill the window") {
  ScriptedFabric hardware;
  auto& hub = hardware.add(NodeType::switch_, "hub", 200);
  for (PortNumber port = 1; port <= 200; ++port)
    ScriptedFabric::cable(hub, port, hardware.add(NodeType::ca, port % 2 == 0 ? "well" : "hung", 1), 1);
  SteadyTime last_to_healthy;
  std::vector<SteadyTime> to_hung;
  hardware.script = [&](ScriptedFabric::Exchange& exchange) {
    if (exchange.node->name == "well") last_to_healthy = hardware.now;
    if (exchange.node->name != "hung") return;
    exchange.time_out();
    to_hung.push_back(hardware.now);
  };
  const Sweep sweep = hardware.sweep();
  CHECK(check_values(sweep, hardware) == 300);
  CHECK(sweep.gaps.size() == 100);
  // One timeout for each hung node, eight at a time, and not four.
  CHECK(last_to_healthy - SteadyTime() < 100 * 200ms / 8 + 300ms);
  REQUIRE(to_hung.size() == 400);
  for (size_t i = 8; i < to_hung.size(); ++i) REQUIRE(to_hung[i] - to_hung[i - 8] >= 50ms);
}

TEST_CASE("each port is sent its own key, and no other port's") {
  Star star;
  for (auto& node : star.nodes) node.m_key = 0xfeed0000 + node.guid;
  std::string keys;
  for (const auto& node : star.nodes)
    keys += fmt::format("{:#018x} {:#018x}\n\n", node.guid + (&node == &star.hub ? 0 : 1), node.m_key);
  const std::string neighbors = fmt::format("{0:#x}:1 {1:#x}:1\n{1:#x}:2 {2:#x}:1\n", star.self.guid + 1,
                                            star.hub.guid, star.a.guid + 1);
  const ManagementKeys known{{}, parse_port_keys({"k", keys}), parse_neighbors({"n", neighbors})};
  CHECK_FALSE(key_shared_by_all(known));

  LiveSource live = star.connect({.keys = std::make_shared<ManagementKeys>(known)});
  const Sweep sweep = live.poll(live.read({})).sweep;
  CHECK(problems_in(sweep) == "cannot reach the node beyond hub port 3: no answer\n");
  CHECK(check_values(sweep, star) == 6);
  for (const auto& exchange : star.log) {
    const uint64_t sent = field(exchange.request, IB_MAD_MKEY_F);
    REQUIRE(sent == (exchange.is_counter_query() || exchange.node == &star.b ? 0 : exchange.node->m_key));
  }
}

TEST_CASE("the host's settings are read as people type them, and errors never quote a key") {
  const DiagsConfig config =
      parse_diags_config({"c", "#CA=x\n ca = mlx5_2 # main\nPort=2\ntimeout=50\nm_key=0x1f\n"});
  CHECK((config.adapter == "mlx5_2" && config.port == 2 && config.key == MKey{31}));
  CHECK_THROWS_WITH(parse_diags_config({"c", "\nm_key=0x5ecretX"}), Says("c:2:") && !Says("5ecret"));
  CHECK_THROWS_WITH(parse_diags_config({"c", "m_key 0x5ec"}), Says("c:1:") && !Says("5ec"));
  CHECK_THROWS_WITH(parse_port_keys({"k", "0x1 0x5ec extra"}), Says("k:1:") && !Says("5ec"));
  CHECK(key_shared_by_all({{}, parse_port_keys({"k", "0x1 0x7\n0x2 0x7\n0x3 0x0\n"})}) == MKey{7});
}

TEST_CASE("a port with IsSMDisabled is never the default") {
  const LocalPort nvlink{"mlx5_0", 1, PortState::active, true, true};
  const LocalPort cabled{"mlx5_1", 1, PortState::init, true};
  const LocalPort active{"mlx5_2", 1, PortState::active, true};
  CHECK(choose_local_ports({nvlink, cabled, active}, {})[0].adapter == "mlx5_2");
  CHECK(choose_local_ports({nvlink, cabled}, {.number = 1})[0].adapter == "mlx5_1");
  CHECK(choose_local_ports({nvlink, active}, {"mlx5_0"})[0].adapter == "mlx5_0");
  CHECK_THROWS_WITH(choose_local_ports({nvlink}, {}), Says("IsSMDisabled"));
}

TEST_CASE("a cable that is pulled during the sweep is no hung node") {
  StarWithFarSwitch star;
  const Sweep healthy = star.sweep();
  const size_t queries = std::exchange(star.log, {}).size();
  const PortNumber pulled = GENERATE(as<PortNumber>(), 2, 3);
  const size_t moment = GENERATE_COPY(range<size_t>(0, queries));
  star.script = [&](ScriptedFabric::Exchange&) {
    if (star.log.size() == moment) ScriptedFabric::unplug(star.hub, pulled);
  };
  const Sweep sweep = star.sweep();
  CAPTURE(pulled, moment, problems_in(sweep));
  // If the pull came before the port's turn, or after its last query, there is less to tell.
  const Findings findings = findings_of({sweep, nullptr, &healthy});
  for (const Finding& finding : findings) {
    if (finding.rule->kind > FindingKind::missing) continue;
    CHECK((finding.rule->name == "link_lost_in_sweep" ||
           finding.rule->name == (pulled == 2 ? "host_down" : "cable_down")));
  }
}
