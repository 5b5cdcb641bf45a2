#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: flow control") {
  check_family<HostScene>(
      flow_control_family,
      {
          {"lossy_priority", Severity::info,
           [](HostScene& s) {
             s.raise_on_link(
                 {{"tx_prio0_bytes", 8'000'000'000}, {"tx_prio3_bytes", 0}, {"rx_prio3_bytes", 0}});
             s.before.value().entries[1].bytes = 0;
             for (const char* name : {"port_xmit_data", "port_rcv_data"})
               s.port(0).counters.push_back(
                   make_counter("mlx5", CounterGroup::standard, name, 1'000'000'000).value());
           },
           [](HostScene& s) {
             s.raise_on_link(
                 {{"tx_prio0_bytes", 0}, {"tx_prio3_bytes", 8'000'000'000}, {"rx_prio3_bytes", 0}});
             s.before.value().entries[1].bytes = 0;
             for (const char* name : {"port_xmit_data", "port_rcv_data"})
               s.port(0).counters.push_back(
                   make_counter("mlx5", CounterGroup::standard, name, 1'000'000'000).value());
           }},
          {"pause_storm", Severity::critical,
           [](HostScene& s) {
             s.raise_on_link({{"tx_prio3_pause_duration", 95'000'000}});
           },
           [](HostScene& s) {
             s.raise_on_link({{"rx_prio3_pause_duration", 95'000'000}});
           }},
          {"slow_host", Severity::warning,
           [](HostScene& s) {
             s.raise_on_link({{"tx_prio3_pause_duration", 25'000'000}});
           },
           [](HostScene& s) {
             s.raise_on_link({{"tx_prio3_pause_duration", 4'999'999}});
           }},
          {"slow_network", Severity::warning,
           [](HostScene& s) {
             s.raise_on_link({{"rx_prio3_pause_duration", 25'000'000}});
           },
           [](HostScene& s) {
             s.raise_on_link({{"rx_prio3_pause_duration", 4'999'999}});
           }},
          {"lossless_discards", Severity::warning,
           [](HostScene& s) {
             s.raise_on_link({{"rx_prio3_discards", 9}});
           },
           [](HostScene& s) {
             s.raise_on_link({{"rx_prio0_discards", 9}});
           }},
      });
}

TEST_CASE("pauses are graded by their share of the interval") {
  CHECK(link_findings({{"rx_prio3_pause_duration", 4'999'999}}).empty());
  CHECK(outcomes_of(link_findings({{"rx_prio3_pause_duration", 24'999'999}})) ==
        Outcomes{"info slow_network"});
  CHECK(outcomes_of(link_findings({{"tx_global_pause_duration", 25'000'000}})) ==
        Outcomes{"warning slow_host"});
  CHECK(outcomes_of(link_findings({{"tx_pripause_3_1us_count", 95'000'000}})) ==
        Outcomes{"critical pause_storm"});
  CHECK(link_findings({{"rx_prio3_pause_duration", 2'000'000}}, 8, 2).empty());
  // At 100 Gb/s a frame pauses for at most 336 microseconds.
  CHECK(link_findings({{"rx_priority_3_xoff.nic", 74'000}}).empty());
  CHECK(outcomes_of(link_findings({{"rx_priority_3_xoff.nic", 75'000}})) == Outcomes{"info slow_network"});
}

TEST_CASE("discards are a fault only where they are known to be of a priority with PFC") {
  CHECK(link_findings({{"rx_prio3_discards", 9}, {"rx_discards_phy", 9}}, 0).empty());
  CHECK(outcomes_of(link_findings({{"rx_stat_discard", 9}})) == Outcomes{"info lossless_discards"});
  CHECK(outcomes_of(link_findings({{"rx_stat_discard", 9}}, 255)) == Outcomes{"warning lossless_discards"});
}

}  // namespace rdmakit::testing
