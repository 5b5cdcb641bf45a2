#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

namespace {

Verdicts after_rise(const char* counter, uint64_t from, uint64_t to, const char* driver = "mlx5") {
  const HostBaseline before = baseline_of(BuiltHost().set_counter(counter, from, driver));
  return verdicts_of(check_host({BuiltHost().set_counter(counter, to, driver), {}, &before}));
}

}  // namespace

TEST_CASE("host rules: error counters") {
  check_family<HostScene>(
      error_counters_family,
      {
          {"retransmissions", Severity::info,
           [](HostScene& s) {
             s.port(0).counters = {
                 make_counter("mlx5", CounterGroup::hardware, "local_ack_timeout_err", 0).value()};
             s.remember();
             s.port(0).counters[0].value = 5000;
           },
           [](HostScene& s) {
             s.port(0).counters = {
                 make_counter("mlx5", CounterGroup::hardware, "rx_write_requests", 0).value()};
             s.remember();
             s.port(0).counters[0].value = 5000;
           }},
          {"counter_stuck", Severity::warning, [](HostScene& s) { s.set_counter("port_rcv_errors", 65535); },
           [](HostScene& s) { s.set_counter("port_rcv_errors", 65534); }},
          {"bit_errors", Severity::critical, [](HostScene& s) { s.raise("symbol_error", 500); },
           [](HostScene& s) { s.raise("symbol_error", 0); }},
          {"link_flap", Severity::warning, [](HostScene& s) { s.raise("link_downed", 1); },
           [](HostScene& s) {
             s.boot_id = "first";
             s.raise("link_downed", 1);
             s.boot_id = "second";
           }},
          {"discards", Severity::warning, [](HostScene& s) { s.raise("port_xmit_discards", 1); },
           [](HostScene& s) { s.raise("port_xmit_wait", 1); }},
          {"config_errors", Severity::warning, [](HostScene& s) { s.raise("port_rcv_constraint_errors", 1); },
           [](HostScene& s) {
             s.raise("port_rcv_constraint_errors", 1);
             s.devices[0].guid = 99;
           }},
      });
}

TEST_CASE("a counter at its top is stuck, unless its driver lets it wrap") {
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65535)) == Verdicts{"warning counter_stuck a0/1"});
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65534)) == Verdicts{"critical bit_errors a0/1"});
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65535, "bnxt_re")) ==
        Verdicts{"critical bit_errors a0/1"});
}

TEST_CASE("a rise goes to the rule for its counter") {
  for (const auto& [counter, rule] : {std::pair{"port_rcv_errors", "bit_errors"},
                                      {"link_downed", "link_flap"},
                                      {"port_xmit_discards", "discards"},
                                      {"port_rcv_constraint_errors", "config_errors"}}) {
    CHECK(after_rise(counter, 5, 6) == Verdicts{"warning " + std::string(rule) + " a0/1"});
    CHECK(after_rise(counter, 5, 5).empty());
  }
  CHECK(after_rise("port_rcv_constraint_errors", 255, 0, "bnxt_re") == Verdicts{"warning discards a0/1"});
}

}  // namespace rdmakit::testing
