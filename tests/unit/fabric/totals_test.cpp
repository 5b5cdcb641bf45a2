#include <random>

#include "analysis/counters/totals.hpp"
#include "store/fabric/state.hpp"
#include "unit/catch.hpp"
#include "unit/support/findings.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

using namespace std::chrono_literals;

namespace {

FabricState saved_and_loaded(const FabricState& history) {
  Sink sink;
  JsonWriter json(sink);
  json.object([&] { write_fabric_state(json, history, {}); });
  return parse_fabric_state({"state", sink.contents()}).state;
}

}  // namespace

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
  CHECK_THAT(first_evidence({now, &state.last}), Says("+200 (2/s)"));
  state = advance_state(state, leaf_with_hosts(1, WallTime() + state_retention + 1s));
  CHECK(state.last.topology->find_node(102) != NodeRef());  // That one clock may be wrong.
  CHECK(advance_state(state, leaf_with_hosts(1, WallTime() + state_retention + 61s))
            .last.topology->find_node(102) == NodeRef());
}

TEST_CASE("a total does not fall when only the stuck narrow counter was read") {
  HandBuilt first = leaf_with_hosts(1);
  first.counters(1, 1).set(PortCounter::symbol_errors, 70'000);
  HandBuilt second = leaf_with_hosts(1, WallTime() + 1min);
  second.counters(1, 1).set(PortCounter::symbol_errors, 65'535, true);
  apply_totals(second.sweep(), advance_state(advance_state({}, first), second));
  CHECK(second.counters(1, 1)[PortCounter::symbol_errors] == 70'000U);
}

}  // namespace rdmakit::testing
