#include <random>

#include "analysis/counters/totals.hpp"
#include "analysis/fabric/check.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/port_filter.hpp"
#include "report/fabric/wording.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"
#include "store/fabric/state.hpp"
#include "unit/catch.hpp"
#include "unit/fabric/hand_built.hpp"

using namespace rdmakit;
using namespace std::chrono_literals;
using testing::HandBuilt;
using testing::leaf_with_hosts;
using Names = std::vector<std::string>;

namespace {

std::vector<WordedFinding> worded(const FabricCheck& check) {
  return word_findings(check, check_fabric(check));
}

/// "severity kind first-end" for each finding.
Names digest(const FabricCheck& check) {
  Names lines;
  for (const WordedFinding& finding : worded(check)) {
    lines.push_back(fmt::format("{} {} {}", to_string(finding.severity), to_string(finding.rule->kind),
                                finding.ends.empty() ? "-" : finding.ends[0].text));
  }
  return lines;
}

FabricState saved_and_loaded(const FabricState& history) {
  Sink sink;
  JsonWriter json(sink);
  json.object([&] { write_fabric_state(json, history); });
  return parse_fabric_state({"state", sink.contents()});
}

}  // namespace

TEST_CASE("both ends of a cable make one finding, with direction, rate and bit error rate") {
  HandBuilt before = leaf_with_hosts(3);
  HandBuilt now = leaf_with_hosts(3, WallTime() + 10s);
  now.counters(1, 2).set(PortCounter::symbol_errors, 2125);
  now.counters(102, 1).set(PortCounter::rcv_errors, 4);
  now.counters(103, 1).set(PortCounter::rcv_remote_physical_errors, 9);
  REQUIRE(digest({now, &before.sweep()}) == Names{"critical physical leaf port 2"});
  CHECK_THAT(worded({now, &before.sweep()})[0].evidence,
             Says("From h2 to leaf: SymbolErrorCounter +2,125 (212/s), bit error rate about 1e-09. From leaf "
                  "to h2: PortRcvErrors +4"));
}

TEST_CASE("an echo blames no cable") {
  HandBuilt now = leaf_with_hosts(3);
  now.counters(103, 1).set(PortCounter::rcv_remote_physical_errors, 9);
  CHECK(digest({now}) == Names{"info physical -"});
}

TEST_CASE("thresholds are strict, and rates need an interval") {
  HandBuilt before = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(2, WallTime() + 30min);
  now.counters(1, 1).set(PortCounter::symbol_errors, 60);
  now.counters(1, 2).set(PortCounter::xmit_wait, 1000);
  const auto with = [&](const std::string& text, const Sweep* baseline) {
    return digest({now, baseline, nullptr, parse_thresholds({"t", text})});
  };
  CHECK(with("SymbolErrorCounter=60\nPortXmitWait=1000", nullptr).empty());
  CHECK(with("SymbolErrorCounter=0x3b\nPortXmitWait=999", nullptr) ==
        Names{"warning physical leaf port 1", "warning congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=120/h", &before.sweep()) == Names{"info congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=1.9/min", &before.sweep())[0] == "warning physical leaf port 1");
  CHECK(with("SymbolErrorCounter=1/h", nullptr)[0] == "info physical leaf port 1");
}

TEST_CASE("a clear hides no errors, and a counter that was already full is a warning") {
  HandBuilt before = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(2, WallTime() + 1s);
  before.counters(1, 1).set(PortCounter::rcv_errors, 50);
  now.counters(1, 1).set(PortCounter::rcv_errors, 2);
  for (HandBuilt* fabric : {&before, &now}) fabric->counters(1, 2).set(PortCounter::link_downed, 255, true);
  CHECK(digest({now, &before.sweep()}) ==
        Names{"warning physical leaf port 1", "warning saturated leaf port 2"});
  CHECK_THAT(worded({now, &before.sweep()})[0].evidence, Says("+2 or more"));
}

TEST_CASE("a link is degraded against its ends and its like, but not for being older or split") {
  HandBuilt fabric = leaf_with_hosts(12);
  SECTION("below what both ends have enabled") {
    for (PortNumber port = 1; port <= 12; ++port) fabric.set_rate(port, {2, LinkSpeed::hdr});
    for (Port* end : {&fabric.port(1, 5), &fabric.port(105, 1), &fabric.port(106, 1)}) {
      end->abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}) == Names{"warning degraded leaf port 5"});
  }
  SECTION("one slow cable, and any number with one lane") {
    fabric.set_rate(1, {4, LinkSpeed::edr});
    CHECK(digest({fabric}) == Names{"warning degraded leaf port 1"});
    for (PortNumber port = 1; port <= 5; ++port) fabric.set_rate(port, {1, LinkSpeed::hdr});
    CHECK(digest({fabric}).size() == 5);
  }
  SECTION("adapters that all enable more than they can run") {
    for (const PortRef port : fabric.topology().ports()) {
      fabric.edit(port).rate = LinkRate{2, LinkSpeed::hdr};
      fabric.edit(port).abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}).at(0) == "info degraded leaf port 1");
  }
  SECTION("an older generation") {
    for (PortNumber port = 1; port <= 3; ++port) fabric.set_rate(port, {4, LinkSpeed::edr});
    CHECK(digest({fabric}).empty());
  }
  SECTION("one older adapter") {
    fabric.set_rate(1, {4, LinkSpeed::edr});
    fabric.port(101, 1).abilities.fastest_supported = LinkSpeed::edr;
    CHECK(digest({fabric}).empty());
  }
  SECTION("split ports") {
    fabric.set_rate(1, {2, LinkSpeed::hdr});
    CHECK(digest({fabric}) == Names{"info degraded leaf port 1"});
    HandBuilt before = leaf_with_hosts(12);
    CHECK(digest({fabric, &before.sweep()}) == Names{"warning degraded leaf port 1"});
  }
}

TEST_CASE("a replaced adapter of the same name is only noted") {
  HandBuilt plan = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(1);
  const NodeRef fresh = now.add_node(999);
  now.edit(fresh).name = "h2";
  now.connect(now.add_port(now.add_node(1), 2), now.add_port(fresh, 1));
  CHECK(digest({now, nullptr, &plan.sweep()}) == Names{"info miscabled leaf port 2"});
}

TEST_CASE("totals never fall or count twice across clears, saturation, missed sweeps and killed runs") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  constexpr uint64_t full = 255;
  FabricState state;
  uint64_t counter = 0;
  uint64_t events = 0;
  uint64_t published = 0;
  uint64_t unseen = 0;  // Events that no sweep could have known of.
  uint64_t last_saved = 0;
  for (int run = 0; run < 60; ++run) {
    const bool cleared = random() % 5 == 0;
    if (cleared) counter = 0;
    const uint64_t fresh = random() % 90;
    events += fresh;
    counter = std::min(full, counter + fresh);

    HandBuilt sweep = leaf_with_hosts(random() % 7 == 0 ? 1 : 2, WallTime() + run * 1min);
    PortSample* port = sweep.topology().find_node(102) ? &sweep.counters(102, 1) : nullptr;
    if (port != nullptr) port->set(PortCounter::link_downed, counter, counter == full);
    if (port != nullptr && random() % 7 == 0) *port = {};
    const FabricState next = advance_state(state, sweep);
    if (random() % 7 == 0) continue;  // Killed before the state was saved.
    state = saved_and_loaded(next);
    apply_totals(sweep.sweep(), next);
    const auto total = port != nullptr ? (*port)[PortCounter::link_downed] : std::nullopt;
    if (!total) continue;

    REQUIRE(*total >= published);
    REQUIRE(*total <= events);
    REQUIRE(*total - published == (counter >= last_saved ? counter - last_saved : counter));
    REQUIRE(events - *total >= unseen);
    unseen = events - *total;
    published = *total;
    last_saved = counter;
  }
  CHECK(published > full);
}

TEST_CASE("a port that missed sweeps is judged over its own interval, and forgotten in the end") {
  FabricState state = advance_state({}, leaf_with_hosts(2));
  state = saved_and_loaded(advance_state(state, leaf_with_hosts(1, WallTime() + 90s)));
  HandBuilt now = leaf_with_hosts(2, WallTime() + 100s);
  now.counters(102, 1).set(PortCounter::xmit_discards, 200);
  CHECK_THAT(worded({now, &state.last}).at(0).evidence, Says("+200 (2/s)"));
  CHECK(advance_state(state, leaf_with_hosts(1, WallTime() + state_retention + 1s))
            .last.topology->find_node(102) == NodeRef());
}

TEST_CASE("hostlists expand as Slurm's do") {
  CHECK(expand_hostlist("gpu[009-011,7], r[1-2]n[1-2],x") ==
        Names{"gpu009", "gpu010", "gpu011", "gpu7", "r1n1", "r1n2", "r2n1", "r2n2", "x"});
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

TEST_CASE("edited files name their bad line") {
  const Warn unexpected = [](const std::string& warning) { FAIL(warning); };
  CHECK(parse_name_map({"m", "0X1 \"a # b\" # c\n0x1 second\n 0x2\tplain name # c\n"}, unexpected) ==
        NameMap{{1, "a # b"}, {2, "plain name"}});
  CHECK_THROWS_WITH(parse_name_map({"m", "\n0xZ a"}, unexpected), Says("m:2: '0xZ' is not a GUID"));
  CHECK_THROWS_WITH(parse_name_map({"m", "0x1 \"a"}, unexpected), Says("m:1: the name has no closing"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "# c\nSymbolErrorCounter 5"}), Says("t:2:") && Says("has no '='"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "SymbolError=5"}), Says("t:1: there is no counter"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "PortRcvErrors=5/week"}), Says("not a unit of time"));
}

TEST_CASE("a warning in the middle of a line of ibqueryerrors' text costs nothing") {
  const Sweep fabric = parse_saved_fabric(
      {"q",
       "Errors for 0x10 \"leaf\"\n   GUID 0x10 port 2: [SymbolErrorCounter == 65535] [PortRcvErrors == 12"
       "ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on a, b, Lid 4 port 1\n"
       "34] [LinkDownedCounter == 255 (255.000)]\n## Summary: 1 nodes checked, 1 bad nodes found\n"},
      [](const std::string&) {});
  const PortSample& counters = fabric.sample(fabric.topology->find_port(0x10, 2));
  CHECK(counters[PortCounter::rcv_errors] == 1234U);
  CHECK(counters.saturated(PortCounter::symbol_errors));
  CHECK_FALSE(counters.saturated(PortCounter::link_downed));
  CHECK_FALSE(counters[PortCounter::xmit_discards]);
  REQUIRE(fabric.gaps.size() == 1);
  CHECK(fabric.gaps[0].name == "a, b");
}

TEST_CASE("a total does not fall when only the stuck narrow counter was read") {
  HandBuilt first = leaf_with_hosts(1);
  first.counters(1, 1).set(PortCounter::symbol_errors, 70'000);
  HandBuilt second = leaf_with_hosts(1, WallTime() + 1min);
  second.counters(1, 1).set(PortCounter::symbol_errors, 65'535, true);
  apply_totals(second.sweep(), advance_state(advance_state({}, first), second));
  CHECK(second.counters(1, 1)[PortCounter::symbol_errors] == 70'000U);
}

TEST_CASE("Quantum-2's ports get their front-panel labels, which select them too") {
  const PortNumber ports = GENERATE(as<PortNumber>(), 65, 129);
  HandBuilt fabric = leaf_with_hosts(ports);
  fabric.node(1).device_id = 0xd2f2;
  fabric.node(1).name = "MF0;leaf7:MQM9700/U1";
  fabric.settle_names();
  const Names labels{fabric.port(1, 3).label, fabric.port(1, 64).label, fabric.port(1, 65).label};
  CHECK(labels == (ports == 65 ? Names{"1/2/1", "1/32/2", ""} : Names(3)));
  apply_filter(fabric.sweep(),
               {.names = {"leaf7/1/2/1", "MF0;leaf7:MQM9700/U1/1/2/2"}, .guids = {{1, "1/3/1"}}});
  CHECK(fabric.sweep().selected.size() == (ports == 65 ? 5 : 0));
}
