#include <atomic>
#include <future>
#include <random>

#include "analysis/host/error_rises.hpp"
#include "base/watchdog.hpp"
#include "model/host/catalogue.hpp"
#include "model/host/traffic.hpp"
#include "model/host/vendors/tables.hpp"
#include "source/host/sysfs_text.hpp"
#include "store/host/baseline_file.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

Counters standard_readings(std::initializer_list<std::pair<const char*, uint64_t>> values) {
  Counters counters;
  for (const auto& [name, value] : values) {
    counters.push_back(make_counter("", CounterGroup::standard, name, value).value_or(Counter{}));
  }
  return counters;
}

}  // namespace

TEST_CASE("every entry of the catalogue is complete") {
  for (const CatalogueEntry& entry : catalogue_entries()) {
    INFO(entry.name);
    CHECK(entry.info->meaning.ends_with('.'));
    if (entry.info->symptom != Symptom::none)
      CHECK((!entry.info->cause.empty() && !entry.info->advice.empty()));
  }
}

TEST_CASE("a name means the same on every driver, since its metric has one HELP text") {
  using namespace vendors;
  for (const vendors::Table table :
       {mlx4(), mlx5(), efa(), bnxt_re(), irdma(), ionic(), erdma(), hfi1(), rxe()}) {
    for (const CounterInfo& info : table) {
      INFO(info.name);
      const CounterInfo* found = describe_counter(CounterGroup::hardware, info.name);
      CHECK((found != nullptr && found->meaning == info.meaning && found->symptom == info.symptom));
    }
  }
}

TEST_CASE("variants of a name find its entry") {
  CHECK(drivers_with("vport_out_of_buffer") == std::vector<std::string>{"mlx5"});
  CHECK(drivers_with("RcvHdrOvr12,32") == std::vector<std::string>{"hfi1"});
  CHECK(drivers_with("tx_bytes") == std::vector<std::string>{"efa", "bnxt_re"});
  CHECK(drivers_with("tx_bytes2").empty());
  CHECK(drivers_with("").empty());
}

TEST_CASE("a traffic total is made of counters that the catalogue knows, and never of half of them") {
  const auto only_ipv4 = [](CounterGroup group, std::string_view name) {
    CHECK(describe_counter(group, name) != nullptr);
    return name.starts_with("ip4");
  };
  for (const Traffic total : traffic_totals) CHECK(!find_traffic_source(total, only_ipv4));
}

TEST_CASE("only error counters that both readings have can rise") {
  const auto before = error_sample(standard_readings(
      {{"symbol_error", 5}, {"link_downed", 250}, {"port_rcv_errors", 9}, {"port_xmit_data", 1}}));
  const auto after = error_sample(standard_readings({{"symbol_error", 8},
                                                     {"link_downed", 255},
                                                     {"port_rcv_errors", 0},
                                                     {"port_xmit_data", 99},
                                                     {"port_xmit_discards", 7}}));
  std::vector<std::string> texts;
  for (const ErrorRise& rise : error_rises({&before, after})) texts.push_back(to_string(rise));
  CHECK(texts == std::vector<std::string>{"link_downed +5 or more", "symbol_error +3"});
  CHECK(error_rises({&after, after}).empty());
}

TEST_CASE("sysfs text") {
  const PortRate rate = parse_port_rate("2.5 Gb/sec (12X SDR)\n").value_or(PortRate{});
  CHECK((rate.gbps == 2.5 && rate.width == 12U && rate.speed == LinkSpeed::sdr));
  CHECK(!parse_port_rate("10 Gb/sec (4X)").value_or(rate).speed);
  CHECK(!parse_port_rate("Invalid"));
  CHECK(parse_state_code("4: ACTIVE\n") == 4U);
  CHECK(parse_colon_guid("fe80:0000:0000:0000:0011:7500:0077:cfc8") == 0x001175000077cfc8U);
  CHECK(!parse_colon_guid("0000:0000:0000:0000"));
  CHECK(!parse_colon_guid("0c:42:a1:00:00:01"));
  CHECK(!parse_pcie_speed("Unknown speed"));
  CHECK(find_pci_address("../pci10000:00/10000:00:02.0/10000:3b:00.1/mlx5_core.sf.2") == "10000:3b:00.1");
  CHECK(!find_pci_address("../devices/virtual/infiniband/rxe0"));
  CHECK(find_uevent_value("DRIVER_X=a\nDRIVER=efa\n", "DRIVER") == "efa");
}

TEST_CASE("a random baseline is read back as it was written") {
  std::mt19937_64 random(7);
  const auto entries = catalogue_entries();
  HostBaseline baseline{WallTime(std::chrono::seconds(1'800'000'000)), "boot"};
  for (unsigned port = 1; port <= 50; ++port) {
    const CatalogueEntry& entry = entries[random() % entries.size()];
    baseline.entries.push_back(
        {"dev \"" + std::to_string(random() % 5), port, random(), port % 2 == 0, random(),
         error_sample(
             {{entry.group, std::string(entry.name), random() >> (random() % 64), false, entry.info}})});
  }
  const auto text_of = [](const HostBaseline& written) {
    Sink sink;
    JsonWriter json(sink);
    json.object([&] { write_host_state(json, written, {}); });
    return sink.contents();
  };
  CHECK(text_of(parse_host_state({"state", text_of(baseline)}).baseline) == text_of(baseline));
}

TEST_CASE("a job that hangs is abandoned, and writes nothing once its call returns") {
  std::promise<void> release;
  std::promise<void> unwound;
  std::atomic<int> steps = 0;
  std::vector<WatchedJob> jobs(20, [&](Watch& watch) { steps += watch.blocking("quick", [] { return 1; }); });
  jobs[3] = [&, gate = release.get_future().share()](Watch& watch) {
    unwound.set_value_at_thread_exit();
    steps += watch.blocking("the gate", [gate] { return gate.wait(), 100; });
  };
  const auto hangs = run_watched(std::move(jobs), Seconds(0.5));
  release.set_value();
  unwound.get_future().wait();
  CHECK(hangs[3] == "the gate");
  CHECK(steps == 19);
}

TEST_CASE("a job's exception reaches the caller") {
  const WatchedJob job = [](Watch& watch) {
    watch.blocking("here", []() -> int { throw Failure("broken"); });
  };
  CHECK_THROWS_WITH(run_watched({job}, Seconds(60)), "broken");
}
