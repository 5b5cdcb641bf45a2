// fill_history SNAPSHOT HISTORY SWEEPS busy|idle|failing
// Stores a sweep a minute as `ibfabricerr record` does, without starting a program for each. When busy, every
// port has its own random traffic and waits. One cable has errors all the time, and another flaps each hour.
// When failing, every cable has errors in every sweep.
#include <random>

#include "analysis/counters/events.hpp"
#include "analysis/counters/totals.hpp"
#include "rules/fabric/check.hpp"
#include "source/saved/saved_source.hpp"
#include "store/history/fault_rows.hpp"
#include "store/history/history.hpp"

using namespace rdmakit;

namespace {

void add(PortSample& sample, PortCounter counter, uint64_t count) {
  if (const auto value = sample[counter]) sample.set(counter, *value + count);
}

void carry_traffic(PortSample& sample, std::mt19937_64& random) {
  using enum PortCounter;
  constexpr uint64_t words_in_a_minute = 25'000'000'000 / 4 * 60;
  for (const auto& [data, packets, unicast, multicast] :
       {std::tuple(xmit_data, xmit_packets, unicast_xmit_packets, multicast_xmit_packets),
        std::tuple(rcv_data, rcv_packets, unicast_rcv_packets, multicast_rcv_packets)}) {
    const uint64_t words = words_in_a_minute / 10 + random() % (words_in_a_minute * 9 / 10);
    const uint64_t all = words / (500 + random() % 500);
    const uint64_t to_many = random() % 1000;
    add(sample, data, words);
    add(sample, packets, all);
    add(sample, unicast, all - to_many);
    add(sample, multicast, to_many);
  }
  add(sample, xmit_wait, random() % 1'000'000'000);
}

void fill(const std::vector<std::string>& words) {
  Sweep sweep = SavedSource(words.at(1), [](const std::string&) {}).read({});
  const int sweeps = std::stoi(words.at(3));
  const auto ports = sweep.topology->ports();
  const WallTime start = WallClock::now() - std::chrono::minutes(sweeps);
  std::mt19937_64 random(16);
  std::optional<History> history;
  FabricState state;
  FaultBook book;
  constexpr uint64_t size_limit = uint64_t{1} << 30;
  for (int minute = 0; minute < sweeps; ++minute) {
    const WallTime now = std::chrono::floor<std::chrono::milliseconds>(start + std::chrono::minutes(minute));
    sweep.set_time(now);
    for (PortSample& sample : sweep.samples) {
      if (words.at(4) == "busy") carry_traffic(sample, random);
      if (words.at(4) == "failing") add(sample, PortCounter::symbol_errors, 1);
    }
    add(sweep.sample(ports[7]), PortCounter::symbol_errors, 1 + random() % 5);
    for (const PortRef end : {ports[ports.size() / 2], ports[ports.size() / 2].peer()})
      add(sweep.sample(end), PortCounter::link_downed, minute % 60 == 59 ? 1 : 0);
    if (!history) history.emplace(words.at(2), Database::Access::write);
    const auto events = find_events(sweep, state.last, sweep.managers, [](PortKey) { return std::nullopt; });
    check_fabric({sweep, &state.last}, {}, {}, {&book, book.advance(now)});
    state = advance_state(state, sweep);
    const History::Entry entry = history->add(sweep, state, SweepOrigin::live, events, size_limit);
    insert_revised_faults(history->database(), book, entry.id);
    history->shrink_to(size_limit);
    if (minute % 60 != 59 && minute + 1 < sweeps) continue;
    update_book(history->database(), book);
    history->commit();
    history.reset();
  }
}

}  // namespace

int main(int argc, char** argv) try {
  fill({argv, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "fill_history: {}\n", error.what());
  return 1;
}
