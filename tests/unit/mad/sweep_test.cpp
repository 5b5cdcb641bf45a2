// What hardware does and ibsim does not.
#include <algorithm>
#include <random>

#include "unit/mad/star.hpp"

using namespace rdmakit;
using namespace std::chrono_literals;
using namespace rdmakit::testing;
using Exchange = ScriptedFabric::Exchange;

TEST_CASE("ClassPortInfo decides which counters are read, and from where") {
  Star star;
  star.hub.pma_mask_2 = 2;
  star.hub.ports[2].symbol_errors = 0xffff;
  star.hub.ports[3].symbol_errors = 1ULL << 40;
  star.a.pma_mask = 0;
  star.b.pma_mask = 0x8400;
  const Sweep fabric = star.sweep();

  CHECK(counter_queries_to(star, star.hub) == 1 + 2 * 4);
  CHECK(counters_in(fabric, star.hub, 3)[PortCounter::symbol_errors] == 1ULL << 40);
  CHECK(counters_in(fabric, star.hub, 2).saturated(PortCounter::symbol_errors));
  const PortSample& narrow = counters_in(fabric, star.a, 1);
  CHECK(narrow.saturated(PortCounter::xmit_data));
  CHECK_FALSE(narrow[PortCounter::xmit_wait]);
  const PortSample& no_casts = counters_in(fabric, star.b, 1);
  CHECK(no_casts[PortCounter::xmit_data] == star.b.ports[1].xmit_data);
  CHECK(no_casts[PortCounter::qp1_dropped] == 0U);
  CHECK_FALSE(no_casts[PortCounter::unicast_rcv_packets]);
}

TEST_CASE("every width and speed is decoded") {
  struct Case {
    std::map<size_t, uint8_t> bytes;
    std::string rate;
  };
  for (const Case& expected : std::vector<Case>{{{{31, 1}, {35, 0x11}, {62, 0}}, "1X SDR"},
                                                {{{31, 4}, {35, 0x22}, {62, 0}}, "8X DDR"},
                                                {{{31, 8}, {62, 0}}, "12X QDR"},
                                                {{{62, 0x17}}, "4X FDR"},
                                                {{{62, 0x27}}, "4X EDR"},
                                                {{{31, 16}}, "2X HDR"},
                                                {{{62, 0x8f}}, "4X NDR"},
                                                {{{62, 0x8f}, {56, 0x20}}, "4X XDR"},
                                                {{{62, 0x8f}, {56, 0x52}}, "4X XDR"}}) {
    Star star;
    star.a.ports[1].port_info_bytes = star.hub.ports[2].port_info_bytes = expected.bytes;
    const Sweep fabric = star.sweep();
    CHECK(port_in(fabric, star.a, 1).rate.value().text() == expected.rate);
    CHECK(port_in(fabric, star.hub, 2).rate.value().text() == expected.rate);
    CHECK_FALSE(port_in(fabric, star.hub, 4).rate);
  }
}

TEST_CASE("extended speed fields count only where the capability bits say so") {
  Star star;
  star.a.ports[1].port_info_bytes = {{22, 0}, {56, 0x20}};
  star.b.ports[1].port_info_bytes = {{62, 0}};
  star.b.device_id = 0x1003;
  star.b.fdr10 = true;
  const Sweep fabric = star.sweep();
  CHECK(port_in(fabric, star.a, 1).rate.value().text() == "4X QDR");
  CHECK(port_in(fabric, star.b, 1).rate.value().text() == "4X FDR10");
}

TEST_CASE("port 0 is read only when it is enhanced") {
  Star star;
  CHECK_FALSE(star.sweep().topology->find_port(star.hub.guid, 0));
  star.hub.enhanced_port_0 = true;
  CHECK(check_values(star.sweep(), star) == 8);
}

TEST_CASE("a wrong M_Key gets silence, and the right one gets through") {
  Star star;
  star.a.m_key = 0x1122334455667788;
  Sweep locked_out = star.sweep();
  CHECK(problems_in(locked_out) == "cannot reach the node beyond hub port 2: no answer\n");
  CHECK(star.sweep({.keys = std::make_shared<ManagementKeys>(ManagementKeys{MKey{star.a.m_key}})})
            .gaps.empty());
  star.self.m_key = 1;
  CHECK_THROWS_WITH(star.sweep(), Says("M_Key"));
}

TEST_CASE("busy agents are asked again, but not for ever") {
  Star star;
  int busy_replies = 5;
  star.script = [&](Exchange& exchange) {
    if (exchange.is_counter_query() &&
        (exchange.node == &star.b || (exchange.node == &star.a && busy_replies-- > 0))) {
      exchange.answer_status(1);
    }
  };
  Sweep fabric = star.sweep();
  CHECK(check_values(fabric, star) == 6);
  CHECK(problems_in(fabric) == "ClassPortInfo failed on b port 1: the agent stayed busy\n");
}

TEST_CASE("redirects are followed and remembered, and loops end") {
  Star star;
  star.script = [&](Exchange& exchange) {
    const bool redirected = exchange.to.queue_pair == 7 && exchange.to.q_key == 9;
    if (!exchange.is_counter_query() ||
        (exchange.node != &star.b && (exchange.node != &star.a || redirected)))
      return;
    exchange.answer_status(2);
    MadBytes& reply = exchange.replies[0].second.bytes;
    reply[64 + 29] = static_cast<uint8_t>(exchange.to.lid);
    reply[64 + 35] = 7;
    reply[64 + 39] = 9;
  };
  Sweep fabric = star.sweep();
  CHECK(check_values(fabric, star) == 6);
  CHECK(counter_queries_to(star, star.a) == 4);
  CHECK(problems_in(fabric) == "ClassPortInfo failed on b port 1: unusable redirect\n");
}

TEST_CASE("an agent that goes silent is left alone") {
  ScriptedFabric hardware;
  auto& hub = hardware.add(NodeType::switch_, "hub", 64);
  hardware.script = [&](Exchange& exchange) {
    if (exchange.is_counter_query() && exchange.attribute() != CLASS_PORT_INFO) exchange.time_out();
  };
  Sweep fabric = hardware.sweep({}, Data::details);
  CHECK(counter_queries_to(hardware, hub) <= 12);
  CHECK(hardware.now - SteadyTime() < 1700ms);
  CHECK(fabric.samples[5].empty());
  CHECK_THAT(problems_in(fabric), Says("PortCounters failed on hub: no answer\n"));
}

TEST_CASE("a failed attribute costs no other") {
  Star star;
  const uint16_t lost =
      GENERATE(as<uint16_t>(), IB_GSI_PORT_COUNTERS, IB_GSI_PORT_COUNTERS_EXT, IB_GSI_PORT_RCV_ERROR_DETAILS);
  star.script = [&](Exchange& exchange) {
    if (!exchange.is_counter_query()) return;
    if (exchange.attribute() == lost) exchange.time_out();
    if (exchange.attribute() == IB_GSI_PORT_XMIT_DISCARD_DETAILS) exchange.answer_status(0x0c);
  };
  Sweep fabric = star.sweep({}, Data::details);
  for (const PortSample& port : fabric.samples) {
    CHECK(port[PortCounter::symbol_errors].has_value() == (lost != IB_GSI_PORT_COUNTERS));
    CHECK(port[PortCounter::xmit_data].has_value() == (lost != IB_GSI_PORT_COUNTERS_EXT));
    CHECK(port[PortCounter::looping_errors].has_value() == (lost != IB_GSI_PORT_RCV_ERROR_DETAILS));
    CHECK_FALSE(port[PortCounter::inactive_discards]);
  }
  CHECK_THAT(problems_in(fabric), !Says("Discard"));
}

TEST_CASE("late, duplicate, reordered, short, stray and unsent MADs never give a wrong value") {
  std::mt19937 random(GENERATE(range(0U, 60U)));
  Star star;
  star.script = [&](Exchange& exchange) {
    auto reply = exchange.replies.at(0);
    reply.first = std::chrono::microseconds(random() % 5000);
    exchange.replies = {reply};
    ReceivedMad& sent = exchange.replies[0].second;
    switch (random() % 24) {
      case 0:
        exchange.leaves = false;
        break;
      case 1:
        exchange.replies.clear();
        break;
      case 2:
        exchange.replies.emplace_back(7ms, reply.second);
        break;
      case 3:
        exchange.time_out(), exchange.replies.emplace_back(801ms, reply.second);
        break;
      case 4:
        std::fill(sent.bytes.begin() + 66, sent.bytes.end(), 0), sent.length = 66;
        break;
      case 5:
        std::fill(sent.bytes.begin() + 64, sent.bytes.end(), 0x55), sent.bytes[23] = 0x55,
                                                                    sent.bytes[17] ^= 0x40;
        break;
      default:
        break;
    }
  };
  Sweep fabric = star.sweep({.retries = 8});
  CHECK(problems_in(fabric).empty());
  CHECK(check_values(fabric, star) == 7);
}

TEST_CASE("a reply about another port is refused") {
  Star star;
  star.script = [&](Exchange& exchange) {
    if (exchange.is_counter_query() && exchange.node == &star.hub && exchange.request[65] == 2) {
      exchange.replies[0].second.bytes[65] = 3;
    }
  };
  Sweep fabric = star.sweep();
  CHECK(counters_in(fabric, star.hub, 2).empty());
  CHECK_THAT(problems_in(fabric), Says("PortCounters failed on hub port 2: malformed reply"));
}

TEST_CASE("directed routes end after 63 hops") {
  ScriptedFabric hardware;
  auto* last = &hardware.add(NodeType::switch_, "s0", 2);
  for (int hop = 1; hop <= 65; ++hop) {
    auto& next = hardware.add(NodeType::switch_, "s" + std::to_string(hop), 2);
    ScriptedFabric::cable(*std::exchange(last, &next), 2, next, 1);
  }
  Sweep fabric = hardware.sweep();
  CHECK(fabric.topology->node_count() == 64);
  CHECK(problems_in(fabric) ==
        "cannot reach the node beyond s63 port 2: directed routes end after 63 hops\n");
}

TEST_CASE("a cable that fails mid-sweep does not cost the switch behind it") {
  StarWithFarSwitch star;
  star.script = [&](Exchange& exchange) {
    const bool by_first_cable = exchange.request[1] == 0x81 && exchange.request[130] == 3;
    if (by_first_cable && exchange.attribute() != IB_ATTR_NODE_INFO) exchange.time_out();
  };
  Sweep fabric = star.sweep();
  CHECK(problems_in(fabric).empty());
  CHECK(check_values(fabric, star) == 10);
}

TEST_CASE("a duplicate GUID is told from a cable that moves") {
  Star star;
  SECTION("two nodes") {
    star.b.guid = star.a.guid;
    Sweep fabric = star.sweep();
    CHECK_THAT(problems_in(fabric), Says("beyond hub port 3 was not read: another node has its GUID"));
  }
  SECTION("one node, twice") {
    star.script = [&](Exchange& exchange) {
      if (exchange.node != &star.a || star.hub.ports[2].peer == nullptr) return;
      ScriptedFabric::unplug(star.hub, 2);
      ScriptedFabric::cable(star.a, 1, star.hub, 4);
    };
    Sweep fabric = star.sweep();
    CHECK_THAT(problems_in(fabric), Says("the cable of hub port 4 moved during the sweep"));
  }
}

TEST_CASE("a shared LID gives its counters only to the port that it leads to") {
  Star star;
  star.b.ports[1].lid = star.a.ports[1].lid;
  Sweep fabric = star.sweep();
  CHECK(check_values(fabric, star) == 6);
  CHECK(counters_in(fabric, star.b, 1).empty());
  CHECK_THAT(problems_in(fabric), Says("a port 1 shares LID") && Says("b port 1 shares LID"));
}

TEST_CASE("LMC ranges are read at their base, and may not overlap") {
  Star star;
  star.a.ports[1].port_info_bytes = {{34, 2}};
  CHECK(star.sweep().gaps.empty());
  star.a.ports[1].port_info_bytes = {{34, 3}};
  CHECK(star.sweep().gaps.size() == 2);
}

TEST_CASE("the deadline ends a sweep with what was read") {
  Star star;
  star.script = [&](Exchange& exchange) {
    if (exchange.node == &star.b) exchange.time_out();
  };
  Sweep fabric = star.sweep({.deadline = SteadyTime() + 100ms});
  CHECK(star.now - SteadyTime() <= 110ms);
  CHECK(check_values(fabric, star) == 6);
  CHECK_FALSE(fabric.whole);
  CHECK_THAT(problems_in(fabric), Says("the deadline passed"));
}

TEST_CASE("a poll notices swapped LIDs and new links") {
  Star star;
  LiveSource live = star.connect();
  Sweep fabric = live.read({});
  star.a.ports[1].xmit_data += 1000;
  const LiveSource::Poll poll = live.poll(fabric);
  REQUIRE_FALSE(poll.changed);
  CHECK(poll.sweep.topology == fabric.topology);
  CHECK(counters_in(poll.sweep, star.a, 1)[PortCounter::xmit_data] == star.a.ports[1].xmit_data);
  SECTION("LIDs") {
    std::swap(star.a.ports[1].lid, star.b.ports[1].lid);
  }
  SECTION("a link") {
    ScriptedFabric::cable(star.add(NodeType::ca, "c", 1), 1, star.hub, 4);
  }
  CHECK(live.poll(poll.sweep).changed);
}

TEST_CASE("only a clear sends Sets, and each selects just its counters") {
  Star star;
  star.hub.pma_mask_2 = 2;
  LiveSource live = star.connect();
  Sweep fabric = live.read({Data::details});
  CHECK(std::all_of(star.log.begin(), star.log.end(), [](const Exchange& e) { return e.request[3] == 1; }));

  star.log.clear();
  CounterSet counters;
  counters.insert(PortCounter::link_downed);
  counters.insert(PortCounter::xmit_wait);
  CHECK(
      live.clear(ibfabricerr::permit_clearing(), fabric, {{find_in(fabric, star.hub, 2), counters}}).empty());
  REQUIRE(star.log.size() == 2);
  const auto bytes = [&](size_t i) {
    return std::vector<uint8_t>(&star.log[i].request[64], &star.log[i].request[72]);
  };
  CHECK((star.log[0].request[3] == 2 && star.log[0].request[64 + 18] == 1));
  CHECK(bytes(0) == std::vector<uint8_t>{0, 2, 0, 4, 0, 0, 0, 0});
  CHECK(bytes(1) == std::vector<uint8_t>{0, 2, 0, 0, 0, 0, 0x10, 4});
}
