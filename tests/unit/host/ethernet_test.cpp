#include <random>

#include "analysis/host/nccl_choice.hpp"
#include "analysis/traffic/rates.hpp"
#include "source/host/ethtool_text.hpp"
#include "source/host/gids.hpp"
#include "source/host/nccl_settings.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

HostPort roce_port(const std::string& device = "a") {
  return {.device = device, .state_code = 4, .reported_rate = PortRate{100}, .link_layer = "Ethernet"};
}

}  // namespace

TEST_CASE("the table of Ethernet counters is in order, and each key reads back") {
  for (const EthernetCounterInfo& counter : ethernet_counters()) CHECK(&describe(counter.id) == &counter);
  for (const NativeCounter& native : native_ethernet_counters()) {
    CHECK(find_native_counter(native.name) == &native);
    CHECK(parse_ethernet_key(to_string(native.key)) == native.key);
    CHECK(!is_per_queue(native.name));
    const std::string_view ours = describe(native.key.counter).info.name;
    if (ours.starts_with("tx_")) CHECK(native.name.find("rx") == std::string::npos);
    if (ours.starts_with("rx_")) CHECK(native.name.find("tx") == std::string::npos);
  }
}

TEST_CASE("statistics survive their text, and their order does not matter") {
  std::mt19937_64 random(19);
  for (int round = 0; round < 100; ++round) {
    Statistics statistics;
    for (const NativeCounter& native : native_ethernet_counters()) {
      if (random() % 3 == 0) statistics.emplace_back(native.name, random() >> (2 + random() % 60));
    }
    const EthtoolText text = parse_ethtool_text({"saved", ethtool_text(statistics)});
    REQUIRE((text.statistics == statistics && !text.fault));
    const EthernetSample ordered = normalise(statistics);
    std::shuffle(statistics.begin(), statistics.end(), random);
    const EthernetSample shuffled = normalise(statistics);
    REQUIRE(ordered.entries().size() == shuffled.entries().size());
    for (const auto& entry : ordered.entries()) REQUIRE(ordered[entry.key] == shuffled[entry.key]);
  }
}

TEST_CASE("the RoCE MTU leaves room for the headers") {
  CHECK((roce_mtu(1500) == 1024U && roce_mtu(4191) == 2048U && roce_mtu(4192) == 4096U && !roce_mtu(351)));
}

TEST_CASE(
    "NCCL takes the lowest RoCE v2 entry with an IPv4 address, or else the lowest with such an address") {
  std::mt19937 random(19);
  const std::array<const char*, 3> addresses{"fe80::1", "2001:db8::1", "::ffff:192.0.2.1"};
  for (int round = 0; round < 500; ++round) {
    GidTable table;
    std::optional<unsigned> best;
    std::optional<unsigned> second_best;
    for (unsigned index = 0; index < 8; ++index) {
      GidEntry gid = parse_gid(addresses[random() % 3]).value_or(GidEntry());
      gid.index = index;
      gid.type = random() % 2 == 0 ? "RoCE v2" : "IB/RoCE v1";
      if (random() % 3 == 0) continue;
      if (gid.is_ipv4() && gid.type == "RoCE v2" && !best) best = index;
      if (gid.is_ipv4() && !second_best) second_best = index;
      table.push_back(gid);
    }
    HostPort port = roce_port();
    port.gids = table;
    REQUIRE(nccl_gid_index({}, port) == best.value_or(second_best.value_or(0)));
  }
}

TEST_CASE("a bond's paused share is its worst member's, over that member's own interval") {
  const auto reading = [](int second, uint64_t first_member, uint64_t second_member) {
    TrafficPort port{.place = {"bond", {}, 1}};
    port.totals.time = WallTime(std::chrono::seconds(second + 1));
    port.links = {{"eth0", normalise({{"rx_prio3_pause_duration", first_member}})},
                  {"eth1", normalise({{"rx_prio3_pause_duration", second_member}})}};
    for (auto& link : port.links) link.second.time = WallTime(std::chrono::seconds(second / 2 * 2));
    return TrafficReading{.ports = {port}};
  };
  CHECK(rates_between(reading(1, 0, 0), reading(2, 200'000, 500'000)).rows[0].received.paused == 0.25);
  CHECK(!rates_between(reading(2, 5, 5), reading(3, 5, 5)).rows[0].paused());
  CHECK(!rates_between(reading(1, 9, 9), reading(2, 5, 5)).rows[0].paused());
}
