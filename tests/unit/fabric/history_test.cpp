#include "store/history/history.hpp"

#include "analysis/counters/events.hpp"
#include "analysis/counters/stored_counters.hpp"
#include "analysis/counters/totals.hpp"
#include "cli/typed_values.hpp"
#include "store/fabric/state.hpp"
#include "store/history/event_rows.hpp"
#include "unit/catch.hpp"
#include "unit/same_sweep.hpp"
#include "unit/scratch.hpp"
#include "unit/support/aged_fabric.hpp"
#include "unit/support/findings.hpp"

namespace rdmakit::testing {
namespace {

using namespace std::chrono_literals;

std::string state_text(const FabricState& state) {
  Sink text;
  JsonWriter json(text);
  json.object([&] { write_fabric_state(json, state, {}); });
  return text.contents();
}

/// An aged fabric, and a timer that records it.
struct Recorder {
  explicit Recorder(unsigned seed = 0) : fabric({.rails = 2, .hosts_per_leaf = 4, .spines = 3}, seed) {
    fabric.age(40, false);
    record();
  }

  /// Returns "event place" for each event.
  std::vector<std::string> record(std::chrono::seconds later = 60s) {
    fabric.pass_time(later);
    sweep = fabric.sweep();
    before = std::exchange(state, advance_state(state, sweep));
    const auto events = find_events(sweep, before.last, {}, [](PortKey) { return std::nullopt; });
    entry = history.add(sweep, state, SweepOrigin::live, events, size_limit);
    history.shrink_to(size_limit);
    std::vector<std::string> texts;
    texts.reserve(events.size());
    for (const Event& event : events)
      texts.push_back(
          fmt::format("{} {}", to_string(event.kind), event.ends.empty() ? "" : event.ends[0].name()));
    return texts;
  }
  FabricEvidence since(const FabricState& start) const {
    return {.sweep = sweep,
            .baseline = &start.last,
            .past = select_past(history.database(), entry.id,
                                {start.last.time.value_or(entry.time), entry.time})};
  }
  Finding finding(std::string_view rule) const {
    Findings findings = of_rule(since(before), rule);
    REQUIRE(findings.size() == 1);
    return findings[0];
  }

  Scratch scratch;
  History history{scratch.path("history"), Database::Access::write};
  uint64_t size_limit = 1 << 30;
  AgedFabric fabric;
  Sweep sweep;
  FabricState before;
  FabricState state;
  History::Entry entry;
};
using Texts = std::vector<std::string>;

}  // namespace

TEST_CASE("any sheet comes back from its change, and a damaged frame is refused") {
  std::mt19937_64 random(16);
  Sheet before;
  Sheet decoded;
  for (int round = 0; round < 200; ++round) {
    Sheet after = before;
    after.texts.emplace_back(random() % 5, 'x');
    Grid& grid = after.grids[random() % 2];
    grid.resize(1 + random() % 20);
    for (int cell = 0; cell < 30; ++cell)
      grid.set(random() % 4, random() % grid.rows(), random() >> random() % 64);
    std::string frame = encode_change(before, after, {{3, 1}});
    apply_change(decoded, frame, 100);
    REQUIRE(encode_change({}, decoded) == encode_change({}, after));
    frame.pop_back();
    REQUIRE_THROWS_AS(apply_change(before, frame, 100), UsageError);
    before = after;
  }
}

TEST_CASE("every sweep and state reads back as it was recorded, through clears, reboots and missed sweeps") {
  for (unsigned seed = 0; seed < 3; ++seed) {
    Recorder run(seed);
    std::vector<std::tuple<WallTime, std::string, std::string>> recorded;
    for (unsigned minute = 0; minute < 70; ++minute) {
      run.fabric.age(run.fabric.below(4));
      if (minute % 9 == 8) run.fabric.clear(run.fabric.leaf(run.fabric.below(2)));
      if (minute == 20) run.fabric.pull(run.fabric.adapter(2));
      if (minute == 40) run.fabric.hang(run.fabric.spine(1));
      if (minute == 50) run.fabric.add(run.fabric.uplink(0), PortCounter::symbol_errors, 70'000);
      run.record(60s * (1 + run.fabric.below(3)));
      recorded.emplace_back(run.entry.time, snapshot_text(run.sweep), state_text(run.state));
    }
    run.history.commit();
    History reader(run.scratch.path("history"), Database::Access::read);
    std::shuffle(recorded.begin(), recorded.end(), std::mt19937(seed));
    recorded.resize(25);
    for (const auto& [time, snapshot, state] : recorded) {
      const auto entry = reader.at_or_before(time + 59s).value_or(History::Entry());
      REQUIRE(snapshot_text(reader.sweep_of(entry)) == snapshot);
      REQUIRE(state_text(reader.state_after(entry)) == state);
    }
  }
}

TEST_CASE_METHOD(Recorder, "each thing that happens is one event, and ordinary work is none") {
  CHECK(record().empty());
  fabric.flap(fabric.uplink(1), 1);
  CHECK(record() == Texts{"flap leaf1"});
  fabric.reboot(2);
  CHECK(record() == Texts{"restart leaf0", "restart leaf1"});
  fabric.restart(fabric.spine(2));
  CHECK(record() == Texts{"restart spine2"});
  fabric.add(fabric.adapter(1), PortCounter::symbol_errors, 3);
  CHECK(record() == Texts{"errors leaf0"});
  fabric.clear(fabric.adapter(1).node());
  CHECK(record() == Texts{"cleared h1 mlx5_0"});
  fabric.narrow(fabric.uplink(0));
  CHECK(record() == Texts{"rate_change leaf0"});
  fabric.pull(fabric.uplink(1, 1));
  CHECK(record() == Texts{"link_down leaf1"});
  CHECK(record().empty());
}

TEST_CASE_METHOD(Recorder, "flaps add up within a day, and not across days") {
  const auto flap_after = [&](std::chrono::seconds span) {
    fabric.flap(fabric.uplink(1), 1);
    record(span);
    return finding("link_flap");
  };
  CHECK(flap_after(1h).severity == Severity::warning);
  const WallTime first = entry.time;
  CHECK(flap_after(1h).severity == Severity::warning);
  const Finding third = flap_after(1h);
  CHECK(third.severity == Severity::critical);
  CHECK(third.since == first);
  for (int day = 0; day < 3; ++day) {
    const Finding lone = flap_after(25h);
    CHECK(lone.severity == Severity::warning);
    CHECK(lone.since == entry.time);
  }
}

TEST_CASE_METHOD(Recorder, "a finding says whether its errors come faster") {
  const auto trend_after = [&](std::initializer_list<uint64_t> counts) {
    record(48h);
    for (const uint64_t count : counts) {
      fabric.add(fabric.uplink(0), PortCounter::symbol_errors, count);
      record();
    }
    return finding("bit_errors").trend;
  };
  CHECK_FALSE(trend_after({10, 500}));
  CHECK(trend_after({100, 130, 80, 120, 90}) == Trend::steady);
  CHECK(trend_after({10, 20, 40, 80, 160}) == Trend::worse);
  CHECK(trend_after({900, 800, 400, 100, 20}) == Trend::better);
}

TEST_CASE_METHOD(Recorder, "a change across many sweeps keeps the errors that were cleared on the way") {
  const FabricState start = state;
  fabric.add(fabric.uplink(0), PortCounter::symbol_errors, 500);
  record();
  fabric.clear(fabric.leaf(0));
  fabric.add(fabric.uplink(0), PortCounter::symbol_errors, 7);
  record();
  restore_cleared(sweep, start, state);
  CHECK(of_rule({sweep, &start.last}, "bit_errors").at(0).measured("SymbolErrorCounter").value.number() ==
        507);
}

TEST_CASE_METHOD(Recorder,
                 "a flap that a later boot has wiped from the adapter still shows across many sweeps") {
  const FabricState start = state;
  fabric.reboot(1);
  fabric.flap(fabric.adapter(2), 1);
  record();
  fabric.reboot(2);
  record(48h);
  const Findings findings = findings_of(since(start));
  REQUIRE(serious(findings) == Texts{"warning link_flap leaf0/3"});
  CHECK(findings[0].since == entry.time - 48h);
}

TEST_CASE_METHOD(Recorder, "a clock that jumps a year ahead takes nothing from the totals") {
  fabric.add(fabric.uplink(0), PortCounter::symbol_errors, 500);
  record();
  fabric.clear(fabric.leaf(0));
  record();
  record(24h * 365);
  apply_totals(sweep, state);
  const PortRef port = sweep.topology->find_port(fabric.leaf(0)->guid, fabric.uplink(0)->number);
  CHECK(sweep.sample(port)[PortCounter::symbol_errors] == 500);
}

TEST_CASE("times and sizes as people type them") {
  const WallTime now = parse_typed_time("2026-03-10 09:00", {}).first;
  const auto local = [&](std::string_view text) { return to_local_text(parse_typed_time(text, now).first); };
  CHECK(local("02:13") == "2026-03-10 02:13:00");
  CHECK(local(" 23:50:07") == "2026-03-09 23:50:07");
  CHECK(local("Yesterday 2:13") == "2026-03-09 02:13:00");
  CHECK(local("2026-01-05t02:13") == "2026-01-05 02:13:00");
  CHECK(local("2026-01-05") == "2026-01-05 00:00:00");
  CHECK(local("90m") == local("1.5 hours ago"));
  CHECK(parse_typed_time("2026-01-05T01:13:00+01:00", now).last == parse_rfc3339("2026-01-05T00:13:00Z"));
  for (const char* wrong : {"", "13", "25:00", "2026-02-30", "2 fortnights", "-2h", "14:13 pm", "05/01/2026"})
    CHECK_THROWS_AS(parse_typed_time(wrong, now), UsageError);
  CHECK(parse_size("1G") == parse_size("1024 MiB"));
  CHECK(parse_size("1.5mb") == 1'500'000);
  CHECK(parse_size("4096") == 4096);
  for (const char* wrong : {"", "G", "-1G", "1 gallon", "1,5G"})
    CHECK_THROWS_AS(parse_size(wrong), UsageError);
}

}  // namespace rdmakit::testing
