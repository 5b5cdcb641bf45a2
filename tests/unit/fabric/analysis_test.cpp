#include <random>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/selection.hpp"
#include "analysis/fabric/totals.hpp"
#include "base/hostlist.hpp"
#include "report/fabric/snapshot_writer.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;
using namespace std::chrono_literals;
using Names = std::vector<std::string>;

namespace {

constexpr LinkRate hdr{4, LinkSpeed::hdr};

/// A leaf (GUID 1) with hosts h1... (GUID 101...) on ports 1..., and all counters zero.
Fabric leaf_with_hosts(PortNumber hosts, WallTime time = WallTime()) {
  Fabric fabric;
  fabric.time = time;
  FabricNode& leaf = fabric.node(1);
  leaf.type = NodeType::switch_;
  leaf.name = "leaf";
  for (PortNumber number = 1; number <= hosts; ++number) {
    FabricNode& host = fabric.node(100U + number);
    host.type = NodeType::ca;
    host.name = "h" + std::to_string(number);
    connect(fabric.port(leaf, number), fabric.port(host, 1));
  }
  for (FabricPort& port : fabric.ports()) {
    port.state = PortState::active;
    port.rate = hdr;
    for (const PortCounterInfo& counter : port_counters()) port.counters.set(counter.id, 0);
  }
  return fabric;
}

void set_rate(Fabric& fabric, PortNumber port, LinkRate rate) {
  fabric.find_port(1, port)->rate = fabric.find_port(1, port)->peer->rate = rate;
}

/// "severity kind first-end" for each finding.
Names digest(const FabricCheck& check) {
  Names lines;
  for (const Finding& finding : check_fabric(check)) {
    lines.push_back(fmt::format("{} {} {}", to_string(finding.severity), to_string(finding.kind),
                                finding.ends.empty() ? "-" : finding.ends[0].label));
  }
  return lines;
}

FabricHistory saved_and_loaded(const FabricHistory& history) {
  Sink sink;
  JsonWriter json(sink);
  json.object([&] { write_fabric_state(json, history); });
  return parse_fabric_state({"state", sink.contents()});
}

}  // namespace

TEST_CASE("both ends of a cable make one finding, with direction, rate and bit error rate") {
  const FabricHistory before{leaf_with_hosts(3)};
  Fabric now = leaf_with_hosts(3, WallTime() + 10s);
  now.find_port(1, 2)->counters.set(PortCounter::symbol_errors, 2125);
  now.find_port(102, 1)->counters.set(PortCounter::rcv_errors, 4);
  now.find_port(103, 1)->counters.set(PortCounter::rcv_remote_physical_errors, 9);
  REQUIRE(digest({now, &before}) == Names{"critical physical leaf port 2"});
  CHECK_THAT(check_fabric({now, &before})[0].evidence,
             Says("From h2 to leaf: SymbolErrorCounter +2,125 (212/s), bit error rate about 1e-09. From leaf "
                  "to h2: PortRcvErrors +4"));
}

TEST_CASE("an echo blames no cable") {
  Fabric now = leaf_with_hosts(3);
  now.find_port(103, 1)->counters.set(PortCounter::rcv_remote_physical_errors, 9);
  CHECK(digest({now}) == Names{"info physical -"});
}

TEST_CASE("thresholds are strict, and rates need an interval") {
  const FabricHistory before{leaf_with_hosts(2)};
  Fabric now = leaf_with_hosts(2, WallTime() + 30min);
  now.find_port(1, 1)->counters.set(PortCounter::symbol_errors, 60);
  now.find_port(1, 2)->counters.set(PortCounter::xmit_wait, 1000);
  const auto with = [&](const std::string& text, const FabricHistory* baseline) {
    return digest({now, baseline, nullptr, parse_thresholds({"t", text})});
  };
  CHECK(with("SymbolErrorCounter=60\nPortXmitWait=1000", nullptr).empty());
  CHECK(with("SymbolErrorCounter=0x3b\nPortXmitWait=999", nullptr) ==
        Names{"warning physical leaf port 1", "warning congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=120/h", &before) == Names{"info congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=1.9/min", &before)[0] == "warning physical leaf port 1");
  CHECK(with("SymbolErrorCounter=1/h", nullptr)[0] == "info physical leaf port 1");
}

TEST_CASE("a clear hides no errors, and a counter that was already full is a warning") {
  FabricHistory before{leaf_with_hosts(2)};
  Fabric now = leaf_with_hosts(2, WallTime() + 1s);
  before.last.find_port(1, 1)->counters.set(PortCounter::rcv_errors, 50);
  now.find_port(1, 1)->counters.set(PortCounter::rcv_errors, 2);
  for (Fabric* fabric : {&before.last, &now})
    fabric->find_port(1, 2)->counters.set(PortCounter::link_downed, 255, true);
  CHECK(digest({now, &before}) == Names{"warning physical leaf port 1", "warning saturated leaf port 2"});
  CHECK_THAT(check_fabric({now, &before})[0].evidence, Says("+2 or more"));
}

TEST_CASE("a link is degraded against its ends and its like, but not for being older or split") {
  Fabric fabric = leaf_with_hosts(12);
  SECTION("below what both ends have enabled") {
    for (PortNumber port = 1; port <= 12; ++port) set_rate(fabric, port, {2, LinkSpeed::hdr});
    for (FabricPort* end : {fabric.find_port(1, 5), fabric.find_port(105, 1), fabric.find_port(106, 1)}) {
      end->abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}) == Names{"warning degraded leaf port 5"});
  }
  SECTION("one slow cable, and any number with one lane") {
    set_rate(fabric, 1, {4, LinkSpeed::edr});
    CHECK(digest({fabric}) == Names{"warning degraded leaf port 1"});
    for (PortNumber port = 1; port <= 5; ++port) set_rate(fabric, port, {1, LinkSpeed::hdr});
    CHECK(digest({fabric}).size() == 5);
  }
  SECTION("adapters that all enable more than they can run") {
    for (FabricPort& port : fabric.ports()) {
      port.rate = LinkRate{2, LinkSpeed::hdr};
      port.abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}).at(0) == "info degraded leaf port 1");
  }
  SECTION("an older generation") {
    for (PortNumber port = 1; port <= 3; ++port) set_rate(fabric, port, {4, LinkSpeed::edr});
    CHECK(digest({fabric}).empty());
  }
  SECTION("one older adapter") {
    set_rate(fabric, 1, {4, LinkSpeed::edr});
    fabric.find_port(101, 1)->abilities.fastest_supported = LinkSpeed::edr;
    CHECK(digest({fabric}).empty());
  }
  SECTION("split ports") {
    set_rate(fabric, 1, {2, LinkSpeed::hdr});
    CHECK(digest({fabric}) == Names{"info degraded leaf port 1"});
    const FabricHistory before{leaf_with_hosts(12)};
    CHECK(digest({fabric, &before}) == Names{"warning degraded leaf port 1"});
  }
}

TEST_CASE("a replaced adapter of the same name is only noted") {
  const Fabric plan = leaf_with_hosts(2);
  Fabric now = leaf_with_hosts(1);
  FabricNode& fresh = now.node(999);
  fresh.name = "h2";
  connect(now.port(now.node(1), 2), now.port(fresh, 1));
  CHECK(digest({now, nullptr, &plan}) == Names{"info miscabled leaf port 2"});
}

TEST_CASE("totals never fall or count twice across clears, saturation, missed sweeps and killed runs") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  constexpr uint64_t full = 255;
  FabricHistory state;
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

    Fabric sweep = leaf_with_hosts(random() % 7 == 0 ? 1 : 2, WallTime() + run * 1min);
    FabricPort* port = sweep.find_port(102, 1);
    if (port != nullptr) port->counters.set(PortCounter::link_downed, counter, counter == full);
    if (port != nullptr && random() % 7 == 0) port->counters = {};
    const FabricHistory next = advance_history(state, sweep);
    if (random() % 7 == 0) continue;  // Killed before the state was saved.
    state = saved_and_loaded(next);
    apply_totals(sweep, next);
    const auto total = port != nullptr ? port->counters[PortCounter::link_downed] : std::nullopt;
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
  FabricHistory state = advance_history({}, leaf_with_hosts(2));
  state = saved_and_loaded(advance_history(state, leaf_with_hosts(1, WallTime() + 90s)));
  Fabric now = leaf_with_hosts(2, WallTime() + 100s);
  now.find_port(102, 1)->counters.set(PortCounter::xmit_discards, 200);
  CHECK_THAT(check_fabric({now, &state}).at(0).evidence, Says("+200 (2/s)"));
  CHECK(advance_history(state, leaf_with_hosts(1, WallTime() + history_retention + 1s)).last.find_node(102) ==
        nullptr);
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
  Fabric fabric = leaf_with_hosts(11);
  fabric.node(1).name = "MF0;Leaf7:MQM8700/U1";
  fabric.node(101).name = "h1.cluster mlx5_0";
  apply_selection(fabric, {.names = {"H1", "leaf7/3", "nobody"}});
  std::vector<Guid> selected;
  for (const FabricPort& port : fabric.ports()) {
    if (port.selected) selected.push_back(port.node->guid);
  }
  std::sort(selected.begin(), selected.end());
  CHECK(selected == std::vector<Guid>{1, 1, 101, 103});
  CHECK(fabric.gaps.at(0).name == "nobody");
}

TEST_CASE("edited files name their bad line") {
  CHECK(parse_name_map({"m", "0X1 \"a # b\" # c\n0x1 second\n 0x2\tplain name # c\n"}) ==
        NameMap{{1, "a # b"}, {2, "plain name"}});
  CHECK_THROWS_WITH(parse_name_map({"m", "\n0xZ a"}), Says("m:2: '0xZ' is not a GUID"));
  CHECK_THROWS_WITH(parse_name_map({"m", "0x1 \"a"}), Says("m:1: the name has no closing"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "# c\nSymbolErrorCounter 5"}), Says("t:2:") && Says("has no '='"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "SymbolErrors=5"}), Says("t:1: there is no counter"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "PortRcvErrors=5/week"}), Says("not a unit of time"));
}

TEST_CASE("a warning in the middle of a line of ibqueryerrors' text costs nothing") {
  const Fabric fabric = parse_saved_fabric(
      {"q",
       "Errors for 0x10 \"leaf\"\n   GUID 0x10 port 2: [SymbolErrorCounter == 65535] [PortRcvErrors == 12"
       "ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on a, b, Lid 4 port 1\n"
       "34] [LinkDownedCounter == 255 (255.000)]\n## Summary: 1 nodes checked, 1 bad nodes found\n"});
  const CounterValues& counters = fabric.find_port(0x10, 2)->counters;
  CHECK(counters[PortCounter::rcv_errors] == 1234U);
  CHECK(counters.saturated(PortCounter::symbol_errors));
  CHECK_FALSE(counters.saturated(PortCounter::link_downed));
  CHECK_FALSE(counters[PortCounter::xmit_discards]);
  REQUIRE(fabric.gaps.size() == 1);
  CHECK(fabric.gaps[0].name == "a, b");
}
