#include "analysis/traffic/rates.hpp"

#include <random>

#include "analysis/traffic/beat.hpp"
#include "source/host/host_sampler.hpp"
#include "unit/catch.hpp"
#include "unit/scratch.hpp"

using namespace rdmakit;
using namespace std::chrono_literals;

namespace {

/// A sysroot, a sampler on it, and a clock that the test moves.
class Bench {
 public:
  Bench() { add_port("mlx5_0"); }

  void add_port(const std::string& device) {
    set(device, "state", "4: ACTIVE");
    set(device, "link_layer", "InfiniBand");
    set(device, "rate", "40 Gb/sec (4X QDR)");
    for (const char* name :
         {"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets", "symbol_error"}) {
      set(device, std::string("counters/") + name, "0");
    }
  }
  void remove(const std::string& device) {
    std::filesystem::remove_all(scratch_.path("sys/class/infiniband/" + device));
  }
  void set(const std::string& device, const std::string& file, const std::string& text) {
    scratch_.write("sys/class/infiniband/" + device + "/ports/1/" + file, text + "\n");
  }
  void set_counter(const std::string& name, uint64_t value) {
    set("mlx5_0", "counters/" + name, std::to_string(value));
  }

  std::vector<PortRates> after(SteadyClock::duration interval) {
    if (!sampler_) sampler_.emplace(sysroot_, PortSelection(), [this] { return now_; });
    now_ += interval;
    const TrafficReading before = std::exchange(last, sampler_->sample());
    return rates_between(before, last).rows;
  }

  TrafficReading last;

 private:
  testing::Scratch scratch_;
  Sysroot sysroot_{scratch_.root()};
  SteadyTime now_ = SteadyTime() + 1h;
  std::optional<HostSampler> sampler_;
};

}  // namespace

TEST_CASE("rates divide by the time that really passed, and shares by the data rate") {
  Bench bench;
  bench.after(0s);
  bench.set_counter("port_xmit_data", 625'000'000);
  bench.set_counter("symbol_error", 3);
  const PortRates row = bench.after(1250ms).at(0);
  CHECK(row.per_second[Flow::tx_bytes] == 2e9);
  CHECK(row.utilization(Flow::tx_bytes) == 0.5);  // 4X QDR carries 32 Gb/s.
  CHECK(row.per_second[Flow::rx_bytes] == 0.0);
  CHECK(row.errors == 3U);
}

TEST_CASE("errors between two readings of them are unknown, not zero, and none is lost") {
  Bench bench;
  bench.after(0s);
  bench.set_counter("symbol_error", 3);
  CHECK_FALSE(bench.after(500ms).at(0).errors);
  CHECK(bench.after(500ms).at(0).errors == 3U);
}

TEST_CASE("a stuck error counter does not hide the others") {
  Bench bench;
  bench.set_counter("link_downed", 255);
  bench.after(0s);
  CHECK_FALSE(bench.after(1s).at(0).errors);
  bench.set_counter("symbol_error", 500);
  CHECK(bench.after(1s).at(0).errors == 500U);
}

TEST_CASE("a cleared or unreadable counter gives no rate, and costs no other") {
  Bench bench;
  bench.set_counter("port_xmit_data", 1000);
  bench.after(0s);
  bench.set("mlx5_0", "counters/port_xmit_data", GENERATE("10", "garbage"));
  const PortRates row = bench.after(1s).at(0);
  CHECK_FALSE(row.per_second[Flow::tx_bytes]);
  CHECK(row.per_second[Flow::rx_bytes] == 0.0);

  bench.set_counter("port_xmit_data", 20);
  bench.after(1s);
  bench.set_counter("port_xmit_data", 30);
  CHECK(bench.after(1s).at(0).per_second[Flow::tx_bytes] == 40.0);
}

TEST_CASE("a counter that sticks during an interval gives a lower bound, and then nothing") {
  Bench bench;
  bench.set_counter("port_xmit_data", 4'294'967'000);
  bench.set_counter("symbol_error", 35);
  bench.after(0s);
  bench.set_counter("port_xmit_data", 4'294'967'295);
  bench.set_counter("symbol_error", 65'535);
  const PortRates burst = bench.after(1s).at(0);
  CHECK(burst.amounts[Flow::tx_bytes] == 295U * 4);
  CHECK(burst.errors == 65'500U);
  CHECK((burst.is_lower_bound[Flow::tx_bytes] && burst.errors_are_lower_bound));
  CHECK_FALSE(burst.is_lower_bound[Flow::rx_bytes]);

  const PortRates blind = bench.after(1s).at(0);
  CHECK_FALSE(blind.per_second[Flow::tx_bytes]);
  CHECK_FALSE(blind.errors);
}

TEST_CASE("a file that keeps failing is dropped, and taken up again when it mends") {
  Bench bench;
  bench.after(0s);
  bench.set("mlx5_0", "counters/port_rcv_data", "garbage");
  for (int i = 0; i < 6; ++i) bench.after(1s);
  CHECK(bench.last.problems.size() == 1);
  bench.set_counter("port_rcv_data", 5);
  bench.after(60s);
  CHECK(bench.after(1s).at(0).per_second[Flow::rx_bytes] == 0.0);
  CHECK(bench.last.problems.empty());
}

TEST_CASE("ports come and go") {
  Bench bench;
  bench.after(0s);
  bench.add_port("mlx5_1");
  bench.set("mlx5_1", "counters/port_xmit_data", "999999");
  auto rows = bench.after(1s);
  REQUIRE(rows.size() == 2);
  CHECK_FALSE(rows[1].per_second[Flow::tx_bytes]);
  sum_by_node(rows);
  CHECK_FALSE(rows.at(0).per_second[Flow::tx_bytes]);
  bench.remove("mlx5_0");
  rows = bench.after(1s);
  REQUIRE(rows.size() == 1);
  CHECK((rows[0].place.name == "mlx5_1" && rows[0].per_second[Flow::tx_bytes] == 0.0));
}

TEST_CASE("intervals add up to the counter's own change") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  Bench bench;
  bench.after(0s);
  TrafficSummary summary;
  uint64_t packets = 0;
  double seconds = 0;
  double peak = 0;
  for (int i = 0; i < 50; ++i) {
    const uint64_t more = random() % 100'000;
    const auto interval = std::chrono::milliseconds(50 + random() % 2000);
    bench.set_counter("port_rcv_packets", packets += more);
    const auto rows = bench.after(interval);
    REQUIRE(rows.at(0).amounts[Flow::rx_packets] == more);
    summary.add({0, rows});
    seconds += Seconds(interval).count();
    peak = std::max(peak, static_cast<double>(more) / Seconds(interval).count());
  }
  CHECK(summary.rows().at(0).mean[Flow::rx_packets].value() ==
        Approx(static_cast<double>(packets) / seconds));
  CHECK(summary.rows().at(0).peak[Flow::rx_packets].value() == Approx(peak));
}

TEST_CASE("the beat does not drift, and skips what it missed") {
  const SteadyTime start = SteadyTime() + 1h;
  const Beat beat(start, Seconds(0.25));
  SteadyTime now = start;
  for (int i = 0; i < 10'000; ++i) now = beat.after(now) + 7ms;
  CHECK(now == start + 2500s + 7ms);
  CHECK(beat.after(start + 1100ms) == start + 1250ms);
}
