#include "model/delta.hpp"

#include <random>

#include "unit/catch.hpp"

using namespace rdmakit;
using namespace std::chrono_literals;

TEST_CASE("a change says how far it can be trusted") {
  const auto between = [](CounterReading before, CounterReading after) {
    return change_between(before, after);
  };
  CHECK((between({5}, {8}).count == 3 && between({5}, {8}).exact()));
  CHECK((between({50}, {2}).count == 2 && between({50}, {2}).cleared_from == 50U));
  const Change filled = between({250}, {255, true});
  CHECK((filled.count == 5 && filled.stuck && !filled.blind));
  CHECK(between({255, true}, {255, true}).blind);
  CHECK(change_between(std::nullopt, {9}).is_total);
  // The wide twin was lost in one of the two sweeps.
  for (const Change& change : {between({70'000}, {65'535, true}), between({65'535, true}, {70'000})})
    CHECK((change.count == 0 && change.blind && !change.cleared_from));
}

TEST_CASE("a value that cannot be a count is never a rise, nor a fall") {
  Sample<int> before;
  Sample<int> after;
  before.set(1, 40);
  after.set(1, ~uint64_t{0} - 3);
  CHECK((after.invalid(1) && !after[1] && !Delta(&before, after)[1]));
  CHECK_FALSE(Delta(&after, before)[1].value().cleared_from);
}

TEST_CASE("changes never add up to more than happened, and to all of it if each was exact") {
  std::mt19937 random(GENERATE(range(0U, 30U)));
  Sample<int> last;
  last.set(0, 0);
  last.time = WallTime();
  for (int step = 1; step < 50; ++step) {
    const bool cleared = random() % 6 == 0;
    const uint64_t happened = random() % 120;
    const uint64_t held = std::min<uint64_t>(255, (cleared ? 0 : last[0].value()) + happened);
    Sample<int> now;
    now.time = WallTime() + step * 2s;
    now.set(0, held, held == 255);
    const Delta delta(&last, now);
    REQUIRE(delta.seconds() == 2.0);
    REQUIRE(delta[0].value().count <= happened);
    if (!cleared && delta[0].value().exact()) REQUIRE(delta[0].value().count == happened);
    last = now;
  }
}

TEST_CASE("a counter that wraps has risen, unless it fell from far below its top") {
  const auto change = [](uint64_t before, uint64_t after) {
    return change_between(CounterReading{before}, {.value = after, .wrap_bits = 16});
  };
  CHECK(change(65'530, 4).count == 10);
  CHECK(change(65'530, 4).exact());
  CHECK(change(900, 4).cleared_from == 900U);
  CHECK(change(70'000, 4).cleared_from == 70'000U);
}
