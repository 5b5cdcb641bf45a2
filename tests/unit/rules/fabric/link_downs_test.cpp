// Flaps, reboots and restarts. Each case starts from a fabric that has been in use for months.
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {
namespace {

struct InUse : AgedFabric {
  explicit InUse(Shape chosen = {}) : AgedFabric(chosen) {
    for (unsigned round = 0; round < 6; ++round) {
      for (unsigned host = 0; host < host_count(); ++host) reboot(host);
    }
    pass_time(2400h);
    baseline = sweep();
    pass_time(1min);
  }
  Lines on_totals() const { return serious({sweep()}); }
  Lines since_baseline() const { return serious({sweep(), &baseline}); }

  Sweep baseline;
};

}  // namespace

TEST_CASE("reboots and what follows them are one info finding each") {
  InUse fabric(Shape{.rails = GENERATE(1U, 4U)});
  for (unsigned boot = 0; boot < 40; ++boot) fabric.reboot(3);
  const Sweep now = fabric.sweep();
  CHECK(serious({now}).empty());
  for (const std::string_view rule : {"host_reboot", "link_down_discards", "relay_errors", "transmit_wait"})
    CHECK(of_rule({now}, rule).size() == 1);
  CHECK(of_rule({now}, "host_reboot")[0].member_count() == fabric.host_count() * fabric.shape.rails);
}

TEST_CASE("an adapter's own count is a flap, unless its switch's restarts explain it") {
  InUse fabric;
  for (int time = 0; time < 4; ++time) fabric.restart(fabric.leaf(1));
  CHECK(fabric.on_totals().empty());
  fabric.add(fabric.adapter(2, 1), PortCounter::link_downed, 5);
  fabric.add(fabric.adapter(2, 1).peer(), PortCounter::link_downed, 5);
  CHECK(fabric.on_totals().back() == "warning link_flap leaf1/3");
}

TEST_CASE("the other rails show flaps that the adapter forgot in a later boot") {
  InUse fabric;
  SECTION("one rail fell far more often") {
    fabric.flap(fabric.adapter(5, 2), 30);
    fabric.reboot(5);
    CHECK(fabric.on_totals().back() == "warning link_flap leaf2/6");
  }
  SECTION("the other rails' switches have restarted, and forgotten the boots") {
    for (unsigned boot = 0; boot < 30; ++boot) fabric.reboot(5);
    for (const unsigned leaf : {0U, 1U, 3U}) fabric.restart(fabric.leaf(leaf));
    for (unsigned host = 0; host < fabric.host_count(); ++host) fabric.reboot(host);
    CHECK(fabric.on_totals().empty());
  }
}

TEST_CASE("since a baseline, a host's one link-down is a reboot only if the host shows it") {
  InUse fabric;
  fabric.reboot(1);
  CHECK(fabric.since_baseline().empty());
  fabric.add(fabric.adapter(2, 3).peer(), PortCounter::link_downed, 1);
  CHECK(fabric.since_baseline() == Lines{"warning link_flap leaf3/3"});
}

TEST_CASE("a lone rail cannot go down faster than its host boots") {
  InUse fabric(Shape{.rails = 1});
  fabric.add(fabric.adapter(2).peer(), PortCounter::link_downed, 4);
  CHECK(fabric.since_baseline().empty());
  fabric.add(fabric.adapter(2).peer(), PortCounter::link_downed, 20);
  CHECK(fabric.since_baseline() == Lines{"critical link_flap leaf0/3"});
}

TEST_CASE("a link-down between two switches is never a host's boot") {
  InUse fabric;
  for (const PortRef end : {fabric.uplink(2, 1), fabric.uplink(2, 1).peer()})
    fabric.add(end, PortCounter::link_downed, 1);
  CHECK(fabric.on_totals() == Lines{"warning link_flap leaf2/14"});
  CHECK(fabric.since_baseline() == fabric.on_totals());
}

TEST_CASE("a switch's restart does not swallow an uplink that flapped 60 times") {
  InUse fabric;
  const bool flaps_first = GENERATE(false, true);
  if (!flaps_first) fabric.restart(fabric.leaf(1));
  for (const PortRef end : {fabric.uplink(1), fabric.uplink(1).peer()})
    fabric.add(end, PortCounter::link_downed, 60);
  if (flaps_first) fabric.restart(fabric.leaf(1));
  const auto without_discards = [](Lines lines) {
    std::erase(lines, "warning discards leaf1/13");
    return lines;
  };
  CHECK(without_discards(fabric.since_baseline()) ==
        Lines{"critical link_flap leaf1/13", "warning switch_restart leaf1"});
  CHECK(without_discards(fabric.on_totals()) == Lines{"warning link_flap leaf1/13"});
}

TEST_CASE("a rack that lost power is its switch's restart, and a clear is nothing") {
  InUse fabric(Shape{.rails = 1, .leaves_per_rail = 3});
  fabric.clear(fabric.leaf(2));
  CHECK(fabric.since_baseline().empty());
  fabric.restart(fabric.leaf(1));
  for (unsigned host = 12; host < 24; ++host) fabric.reboot(host);
  CHECK(fabric.since_baseline() == Lines{"warning switch_restart leaf1"});
}

TEST_CASE("discards are a fault where no link-down explains them") {
  InUse fabric;
  const PortRef port = fabric.adapter(4).peer();
  fabric.add(port, PortCounter::xmit_discards, 500);
  CHECK(fabric.since_baseline() == Lines{"warning discards leaf0/5"});
  CHECK(fabric.on_totals().empty());
  // The details tell them apart, even on totals.
  fabric.add(port, PortCounter::inactive_discards, 20);
  fabric.add(port, PortCounter::hoq_lifetime_discards, 480);
  CHECK(fabric.on_totals() == Lines{"warning discards leaf0/5"});
}

TEST_CASE("a suppressed counter gives no finding, and still explains others") {
  InUse fabric;
  fabric.add(fabric.uplink(0), PortCounter::symbol_errors, 900);
  CounterSet suppressed;
  suppressed.insert(PortCounter::link_downed);
  suppressed.insert(PortCounter::symbol_errors);
  CHECK(serious({.sweep = fabric.sweep(), .suppressed = suppressed}).empty());
}

TEST_CASE("a few errors in a long life are info, and damage is ranked by its rate per bit") {
  InUse fabric;
  fabric.add(fabric.adapter(1), PortCounter::symbol_errors, 28);
  CHECK(fabric.on_totals().empty());
  const Sweep worn = fabric.sweep();
  CHECK(of_rule({worn}, "bit_errors").size() == 1);
  CHECK(fabric.since_baseline() == Lines{"warning bit_errors leaf0/2"});

  fabric.add(fabric.adapter(2), PortCounter::symbol_errors, 9000);
  fabric.reboot(3);
  fabric.pass_time(1h);
  fabric.add(fabric.adapter(3), PortCounter::symbol_errors, 500);
  const Sweep damaged = fabric.sweep();
  CHECK(findings_of({damaged})[0].ends[0].port() == 4U);
}

TEST_CASE("fabric rules: link downs") {
  check_family<Scene>(
      link_downs_family,
      {
          {"link_flap", Severity::critical, [](Scene& s) { s.fabric.flap(s.host, 3); },
           [](Scene& s) { s.fabric.reboot(1); }},
          {"switch_restart", Severity::warning, [](Scene& s) { s.fabric.restart(s.fabric.spine(1)); },
           [](Scene& s) { s.fabric.clear(s.fabric.spine(1)); }},
          {"host_reboot", Severity::info, [](Scene& s) { s.fabric.reboot(1); },
           [](Scene& s) {
             s.baseline = s.fabric.sweep();
             s.fabric.flap(s.host, 1);
           }},
          {"link_retrained", Severity::info,
           [](Scene& s) {
             s.fabric.flap(s.host, 1);
             s.fabric.narrow(s.host);
           },
           [](Scene& s) {
             s.fabric.flap(s.host, 2);
             s.fabric.narrow(s.host);
           }},
          {"link_down_unknown", Severity::info,
           [](Scene& s) {
             s.sweep()
                 .sample(s.builder().add_port(s.swept(s.host.peer()).node(), 99))
                 .set(PortCounter::link_downed, 3);
           },
           [](Scene& s) { s.sweep().sample(s.swept(s.host)).set(PortCounter::link_downed, 200); }},
      });
}

}  // namespace rdmakit::testing
