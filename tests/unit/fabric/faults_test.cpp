#include <map>

#include "check/close_by_hand.hpp"
#include "source/settings/acknowledgements.hpp"
#include "store/fault_json.hpp"
#include "unit/catch.hpp"
#include "unit/support/findings.hpp"
#include "unit/support/watcher.hpp"

namespace rdmakit::testing {

using namespace std::chrono_literals;

namespace {

void switch_host(AgedFabric& fabric, unsigned host, void (AgedFabric::*power)(NodeRef)) {
  for (unsigned rail = 0; rail < fabric.shape.rails; ++rail)
    (fabric.*power)(fabric.adapter(host, rail).node());
}

void close_all(Watcher& watcher) {
  close_by_hand(*watcher.book, "all", "retired", WallTime(),
                [](const std::string&) { return [](const Place&) { return true; }; });
}

}  // namespace

TEST_CASE("a lost cable is a fault until it is back") {
  Watcher timer;
  const PortRef cable = timer.fabric.uplink(0);
  timer.fabric.pull(cable);
  timer.watch(1);
  CHECK(timer.faults() == Lines{"open cable_down spine0"});
  timer.watch(5, 30 * 24h);
  CHECK(timer.faults() == Lines{"open cable_down spine0"});
  timer.fabric.plug(cable);
  timer.watch(1);
  CHECK(timer.faults() == Lines{"recovered cable_down spine0"});
}

TEST_CASE("a host has the time to boot, even if its links go down in different sweeps") {
  Watcher timer;
  timer.fabric.power_off(timer.fabric.adapter(2, 0).node());
  timer.watch(1);
  timer.fabric.power_off(timer.fabric.adapter(2, 1).node());
  timer.watch(15);
  CHECK(timer.hosts_to_drain().empty());
  SECTION("and comes back likewise") {
    timer.fabric.power_on(timer.fabric.adapter(2, 1).node());
    timer.watch(1);
    timer.fabric.power_on(timer.fabric.adapter(2, 0).node());
    timer.watch(20);
    CHECK(timer.faults().empty());
  }
  SECTION("but not for ever, whatever the others do") {
    for (unsigned round = 0; round < 6; ++round) {
      switch_host(timer.fabric, 3, &AgedFabric::power_off);
      timer.watch(4);
      CHECK(timer.hosts_to_drain() == Lines{"h2"});
      switch_host(timer.fabric, 3, &AgedFabric::power_on);
      timer.watch(1);
    }
    switch_host(timer.fabric, 2, &AgedFabric::power_on);
    timer.watch(1);
    CHECK(timer.faults() == Lines{"recovered host_down h2 mlx5_0", "recovered host_down h2 mlx5_1"});
  }
}

TEST_CASE("errors stay open until something shows that they are over") {
  Watcher timer;
  AgedFabric& fabric = timer.fabric;
  const PortRef cable = fabric.adapter(1);
  fabric.add(cable, PortCounter::symbol_errors, 9000);
  timer.watch(1);
  const Lines open{"open bit_errors h1 mlx5_0"};
  REQUIRE(timer.faults() == open);
  SECTION("an idle link, a reboot and a clear prove nothing") {
    fabric.is_idle = true;
    timer.watch(3, 24h);
    fabric.is_idle = false;
    switch_host(fabric, 1, &AgedFabric::power_off);
    timer.watch(8);
    switch_host(fabric, 1, &AgedFabric::power_on);
    timer.watch(2);
    fabric.clear(cable.node());
    timer.watch(20);
    CHECK(timer.faults() == open);
    CHECK(timer.hosts_to_drain() == Lines{"h1"});
  }
  SECTION("a day of clean traffic does") {
    timer.watch(23, 1h);
    CHECK(timer.faults() == open);
    timer.watch(1, 1h);
    CHECK(timer.faults() == Lines{"quiet bit_errors h1 mlx5_0"});
  }
  SECTION("a link that is down for a moment was not repaired") {
    fabric.pull(cable);
    timer.watch(1);
    fabric.plug(cable);
    timer.watch(5);
    CHECK(timer.faults() == open);
  }
  SECTION("one that was down alone for minutes was, if it then carries traffic") {
    fabric.pull(cable);
    timer.watch(4);
    CHECK(timer.faults() == open);
    fabric.plug(cable);
    fabric.is_idle = true;
    timer.watch(30);
    CHECK(timer.faults() == Lines{"proving bit_errors h1 mlx5_0"});
    CHECK(timer.hosts_to_drain().empty());
    fabric.is_idle = false;
    SECTION("without errors") {
      timer.watch(20);
      CHECK(timer.faults() == Lines{"repaired bit_errors h1 mlx5_0"});
    }
    SECTION("and otherwise it opens again") {
      fabric.add(cable, PortCounter::symbol_errors, 9000);
      timer.watch(1);
      CHECK(timer.faults() == open);
      CHECK(timer.book->faults.back().times_opened == 2);
    }
  }
}

TEST_CASE("an adapter's errors outlast its link") {
  Watcher timer;
  timer.fabric.add(timer.fabric.adapter(1), PortCounter::symbol_errors, 9000);
  timer.watch(1);
  timer.fabric.pull(timer.fabric.adapter(1));
  timer.watch(40);
  REQUIRE(timer.faults() == Lines{"open bit_errors h1 mlx5_0"});
  CHECK(timer.book->faults.back().lead().severity == Severity::critical);
}

TEST_CASE("a link that retrains to one lane and back is one fault, and no flap") {
  Watcher timer;
  const PortRef cable = timer.fabric.uplink(1);
  timer.fabric.flap(cable, 1);
  timer.fabric.narrow(cable);
  timer.watch(30);
  CHECK(timer.faults() == Lines{"open link_degraded spine0"});
  timer.fabric.flap(cable, 1);
  timer.fabric.plug(cable);
  timer.watch(1);
  CHECK(timer.faults() == Lines{"recovered link_degraded spine0"});
}

TEST_CASE("a running host's link that one sweep finds down has flapped") {
  Watcher timer;
  timer.fabric.pull(timer.fabric.adapter(1));
  timer.watch(1);
  timer.fabric.plug(timer.fabric.adapter(1));
  timer.watch(5);
  CHECK(timer.faults() == Lines{"open link_flap h1 mlx5_0"});
}

TEST_CASE("the third outage of a cable within a day is no repair") {
  Watcher timer(1, {.rails = GENERATE(1U, 2U), .leaves_per_rail = 2, .hosts_per_leaf = 4, .spines = 2});
  const PortRef cable = GENERATE(true, false) ? timer.fabric.uplink(0) : timer.fabric.adapter(1);
  const std::chrono::hours pause = GENERATE(1h, 13h);
  const auto is_open = [](const std::string& fault) { return fault.starts_with("open link_flap"); };
  for (unsigned outage = 0; outage < 3; ++outage) {
    CHECK(std::ranges::none_of(timer.faults(), is_open));
    timer.watch(1, pause);
    timer.fabric.pull(cable);
    timer.watch(4);
    timer.fabric.plug(cable);
    timer.watch(20);
  }
  CHECK(std::ranges::any_of(timer.faults(), is_open) == (pause == 1h));
}

TEST_CASE("a faulty host stays drained while it is off, and is expected back after its fault is closed") {
  Watcher timer;
  timer.fabric.add(timer.fabric.adapter(2), PortCounter::symbol_errors, 9000);
  timer.watch(1);
  switch_host(timer.fabric, 2, &AgedFabric::power_off);
  timer.watch(3);
  CHECK(timer.hosts_to_drain() == Lines{"h2"});
  close_by_hand(*timer.book, "1", "new cable", WallTime(),
                [](const std::string&) { return [](const Place&) { return false; }; });
  timer.watch(15);
  CHECK(timer.faults() ==
        Lines{"hand bit_errors h2 mlx5_0", "open host_down h2 mlx5_1", "open host_down h2 mlx5_0"});
}

TEST_CASE("a switch's restart is open for a quarter of an hour, and drains nobody") {
  Watcher timer;
  timer.fabric.restart(timer.fabric.leaf(1));
  timer.watch(15);
  CHECK(timer.faults() == Lines{"open switch_restart leaf1"});
  CHECK(timer.hosts_to_drain().empty());
  timer.watch(1);
  CHECK(timer.faults() == Lines{"quiet switch_restart leaf1"});
}

TEST_CASE("a switch that is down is one fault, which ends with its return") {
  Watcher timer;
  timer.fabric.power_off(timer.fabric.leaf(1));
  timer.watch(30);
  CHECK(timer.faults() == Lines{"open switch_down leaf1"});
  CHECK(timer.hosts_to_drain().size() == 4);
  timer.fabric.power_on(timer.fabric.leaf(1));
  timer.watch(1);
  CHECK(timer.faults() == Lines{"recovered switch_down leaf1"});
  CHECK(timer.hosts_to_drain().empty());
}

TEST_CASE("what is closed by hand is expected no more") {
  Watcher timer;
  const unsigned what = GENERATE(0U, 1U, 2U);
  if (what == 0) timer.fabric.pull(timer.fabric.uplink(0));
  if (what == 1) switch_host(timer.fabric, 2, &AgedFabric::power_off);
  if (what == 2) timer.fabric.power_off(timer.fabric.leaf(1));
  timer.watch(20);
  close_all(timer);
  const Lines closed = timer.faults();
  REQUIRE(closed.at(0).starts_with("hand"));
  timer.watch(20);
  CHECK(timer.faults() == closed);
}

TEST_CASE("an acknowledgement covers what was known, and no new kind or worse grade") {
  Watcher timer;
  const PortRef cable = timer.fabric.adapter(1);
  timer.fabric.flap(cable, 1);
  timer.watch(2);
  REQUIRE(timer.hosts_to_drain() == Lines{"h1"});
  timer.known = parse_acknowledgements({"known", "h1 2999-01-01 ticket 7\n"}, WallClock::now(), {});
  timer.watch(5);
  CHECK(timer.hosts_to_drain().empty());
  SECTION("a new kind") {
    timer.fabric.add(cable, PortCounter::symbol_errors, 9000);
  }
  SECTION("a worse grade") {
    timer.fabric.flap(cable, 5);
  }
  SECTION("another cable") {
    timer.fabric.flap(timer.fabric.adapter(1, 1), 1);
  }
  timer.watch(3);
  CHECK(timer.hosts_to_drain() == Lines{"h1"});
}

TEST_CASE("a book reads back as it was written") {
  Watcher timer;
  timer.fabric.add(timer.fabric.adapter(1), PortCounter::symbol_errors, 9000);
  timer.fabric.power_off(timer.fabric.leaf(1));
  timer.watch(3);
  const auto text_of = [](const FaultBook& book) {
    Sink text;
    JsonWriter json(text);
    write_fault_book(json, book);
    return text.contents();
  };
  const std::string text = text_of(*timer.book);
  CHECK(text_of(parse_fault_book(parse_json({"book", text}))) == text);
}

namespace {

/// Each cable's faults and flaps after a random half hour, in which nodes go unread at this rate.
Lines outcome_of_story(unsigned seed, unsigned percent_unread) {
  Watcher timer(seed);
  AgedFabric& fabric = timer.fabric;
  std::mt19937 story(seed);
  std::mt19937 silence(seed + 1);
  std::vector<NodeRef> nodes{fabric.spine(0), fabric.spine(1), fabric.leaf(0), fabric.leaf(1)};
  // What happens twice to a node that is not read in between has no evidence left, so each host and switch
  // is in the story once.
  std::vector<unsigned> hosts{1, 2, 3};
  std::shuffle(hosts.begin(), hosts.end(), story);
  for (unsigned host = 0; host < fabric.host_count(); ++host) {
    for (const unsigned rail : {0U, 1U}) nodes.push_back(fabric.adapter(host, rail).node());
  }
  std::multimap<unsigned, std::function<void()>> plot;
  const auto at_any_time = [&] { return static_cast<unsigned>(story() % 12); };
  const auto befall = [&](PortRef cable) {
    const PortRef end = story() % 2 == 0 ? cable : cable.peer();
    const std::array<std::function<void()>, 5> fates{
        [&fabric, end] { fabric.flap(end, 1); },
        [&fabric, end] { fabric.add(end, PortCounter::symbol_errors, 5000); },
        [&fabric, end] { fabric.pull(end); },
        [&fabric, end] { fabric.flap(end, 1), fabric.narrow(end); },
        [] {},
    };
    plot.emplace(at_any_time(), fates.at(story() % fates.size()));
  };
  plot.emplace(at_any_time(), [&] { fabric.reboot(hosts[0]); });
  const unsigned shutdown = at_any_time();
  plot.emplace(shutdown, [&] { switch_host(fabric, hosts[1], &AgedFabric::power_off); });
  plot.emplace(shutdown + 1 + story() % 5, [&] { switch_host(fabric, hosts[1], &AgedFabric::power_on); });
  befall(fabric.adapter(hosts[2], story() % 2));
  befall(fabric.uplink(story() % 2, 0));
  if (story() % 2 == 0) plot.emplace(at_any_time(), [&] { fabric.restart(fabric.spine(1)); });

  for (unsigned minute = 0; minute < 18; ++minute) {
    for (auto [each, last] = plot.equal_range(minute); each != last; ++each) each->second();
    timer.unread.clear();
    for (const NodeRef node : nodes) {
      if (silence() % 100 < percent_unread) timer.unread.insert(node);
    }
    timer.watch();
  }
  timer.unread.clear();
  timer.watch(3);

  Lines outcome;
  for (const Fault& fault : timer.book->faults) {
    for (const FaultPart& part : fault.parts) {
      // That a node was long unread is true, and is no part of the story.
      if (fault.is_real() && part.kind != "unreachable")
        outcome.push_back(
            fmt::format("{} {} {}", to_string(part.severity), part.rule, heading_of(part.ends)));
    }
  }
  for (const Event& event : timer.events) {
    if (event.kind == EventKind::flap || event.kind == EventKind::cleared)
      outcome.push_back(fmt::format("event {} {}", to_string(event.kind), heading_of(event.ends)));
  }
  std::ranges::sort(outcome);
  return outcome;
}

}  // namespace

TEST_CASE("nodes that go unread change when faults are seen, never which") {
  size_t outcomes = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const auto all_read = outcome_of_story(seed, 0);
    CHECK(outcome_of_story(seed, seed % 2 == 0 ? 10 : 30) == all_read);
    outcomes += all_read.size();
  }
  CHECK(outcomes > 30);
}

}  // namespace rdmakit::testing
