#pragma once

#include "analysis/host/baseline.hpp"
#include "rules/host/families.hpp"
#include "unit/rules/rule_case.hpp"
#include "unit/support/built_host.hpp"

namespace rdmakit::testing {

/// Three healthy InfiniBand adapters, to which a case adds what it needs.
struct HostScene : BuiltHost {
  HostScene() : BuiltHost(3) {}

  /// Makes RoCE ports of them, with PFC on priority 3.
  HostScene& on_ethernet() {
    for (HostDevice& device : devices) {
      device.ports[0].link_layer = "Ethernet";
      device.ports[0].reported_rate = PortRate{100};
      device.ports[0].ethernet = Ethernet{9000, {{.netdev = "eth_" + device.name, .pfc = 8}}};
    }
    return *this;
  }
  Ethernet& ethernet() { return port(0).ethernet.value(); }
  /// This is the last check, and the next comes that much later.
  void remember(double seconds = 100) {
    before = baseline_of(*this);
    time += std::chrono::duration_cast<WallClock::duration>(Seconds(seconds));
  }
  void raise(const char* counter, uint64_t by) {
    set_counter(counter, 5);
    remember();
    set_counter(counter, 5 + by);
  }
  /// The first link's counters go from 1,000 to 1,000 more than `rises`.
  void raise_on_link(Statistics rises, uint8_t pfc = 8, double seconds = 100, bool lost_carrier = false) {
    EthernetLink& link = on_ethernet().ethernet().links[0];
    Statistics earlier = rises;
    for (auto& each : earlier) each.second = 1000;
    for (auto& each : rises) each.second += 1000;
    link.pfc = pfc;
    link.totals = normalise(earlier);
    port(0).carrier_losses = 1;
    remember(seconds);
    link.totals = normalise(rises);
    port(0).carrier_losses = lost_carrier ? 2 : 1;
  }

  Findings check() const { return check_host({*this, expected, before ? &*before : nullptr}); }

  HostExpectations expected;
  std::optional<HostBaseline> before;
};

using Outcomes = std::vector<std::string>;

/// "severity rule" for each.
inline Outcomes outcomes_of(const Findings& findings) {
  Outcomes outcomes = verdicts_of(findings);
  for (std::string& outcome : outcomes) outcome.erase(outcome.rfind(' '));
  return outcomes;
}

/// Those of a host with one port.
inline Findings link_findings(Statistics rises, uint8_t pfc = 8, double seconds = 100,
                              bool lost_carrier = false) {
  HostScene scene;
  scene.devices.resize(1);
  scene.raise_on_link(std::move(rises), pfc, seconds, lost_carrier);
  return scene.check();
}

}  // namespace rdmakit::testing
