// What a run is made of and how it is judged: options, keys, traces, routes and statistics.
#include "ibkv/workload/workload.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cmath>

#include "ibkv/cli/shared_options.hpp"
#include "ibkv/result/verdict.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;
using namespace rdmakit::kv;

namespace {

std::vector<uint64_t> first_keys(const Workload& workload, Share share, size_t count) {
  OperationStream stream(workload, share);
  std::vector<uint64_t> keys(count);
  for (uint64_t& key : keys) key = stream.next().key;
  return keys;
}

Trace trace_of(const std::string& text) {
  return parse_trace(decode_text({"t", text}), [](const std::string&) {});
}

Gid gid_of(const char* text) {
  Gid gid{};
  REQUIRE(inet_pton(AF_INET6, text, gid.data()) == 1);
  return gid;
}

Route route_of(const char* device, uint8_t index, Fabric fabric, const char* gid) {
  return {device, 1, index, {fabric, gid_of(gid)}};
}

Pass pass_at(uint64_t ops_per_second) {
  Pass pass{.time = Seconds(1)};
  pass.tally.by_verb[0] = ops_per_second;
  return pass;
}

}  // namespace

TEST_CASE("sizes, endpoints, mixes and CPU lists") {
  CHECK(size_between("64K", 0, 1 << 20) == 65536);
  CHECK(size_between(" 1.5 mib", 0, 1 << 30) == 3 << 19);
  for (const char* bad : {"", "K", "1.5", "-1", "2M", "1Q", "1e3"})
    CHECK_THROWS_WITH(size_between(bad, 0, 1 << 20), Says("from 0 to 1M"));

  CHECK(to_string(parse_endpoint("node1", default_tcp_port)) == "node1:18520");
  CHECK(to_string(parse_endpoint("::1", default_tcp_port)) == "[::1]:18520");
  CHECK(to_string(parse_endpoint("[fe80::1%ib0]:7", default_tcp_port)) == "[fe80::1%ib0]:7");
  for (const char* bad : {"", ":7", "7", "a:", "a:65536", "[]:1"})
    CHECK_THROWS_AS(parse_endpoint(bad, default_tcp_port), UsageError);

  CHECK(parse_mix("GET = 3, delete=1") == Mix{0, 3, 1, 0});
  for (const char* bad : {"", "get", "get=0", "get=1,get=2", "put=1"})
    CHECK_THROWS_AS(parse_mix(bad), UsageError);

  CHECK(parse_cpu_list("4,0-2") == CpuList{4, 0, 1, 2});
  for (const char* bad : {"", "3-1", "-1", "1-", "99999"}) CHECK_THROWS_AS(parse_cpu_list(bad), UsageError);
}

TEST_CASE("the seed and the thread decide the keys") {
  Workload workload{.distribution = GENERATE(Distribution::uniform, Distribution::zipfian), .keys = 1000};
  const auto keys = first_keys(workload, {0, 2}, 50);
  CHECK(keys == first_keys(workload, {0, 2}, 50));
  CHECK(keys != first_keys(workload, {1, 2}, 50));
  workload.seed = 2;
  CHECK(keys != first_keys(workload, {0, 2}, 50));
}

TEST_CASE("a preload stores each key once, however many threads share it") {
  const size_t threads = GENERATE(1U, 3U, 12U);
  std::vector<uint64_t> stored;
  for (size_t index = 0; index < threads; ++index) {
    const Share share{index, threads};
    for (const uint64_t key : first_keys(preload_for({.keys = 7}), share, share.of(7))) stored.push_back(key);
  }
  std::sort(stored.begin(), stored.end());
  CHECK(stored == std::vector<uint64_t>{0, 1, 2, 3, 4, 5, 6});
}

TEST_CASE("zipfian keys follow their law") {
  const double skew = GENERATE(0.0, 0.5, 0.99, 1.0, 2.5, 10.0);
  constexpr size_t draws = 100'000;
  std::array<double, 20> seen{};
  const Zipf zipf(seen.size(), skew);
  Random random(1);
  for (size_t i = 0; i < draws; ++i) ++seen.at(zipf.draw(random));
  double total_weight = 0;
  for (size_t rank = 1; rank <= seen.size(); ++rank) total_weight += std::pow(rank, -skew);
  for (size_t rank = 1; rank <= seen.size(); ++rank) {
    const double expected = draws * std::pow(rank, -skew) / total_weight;
    CHECK(std::abs(seen[rank - 1] - expected) < 4 * std::sqrt(expected) + 2);
  }
}

TEST_CASE("traces read alike however they were saved") {
  const Trace clean = trace_of("set 1\nget user:7\ndel 16\n5\n");
  CHECK(clean[0] == TraceStep{1, Verb::set});
  CHECK(clean[3] == TraceStep{5, std::nullopt});
  CHECK(trace_of("\xef\xbb\xbfOp,Key\r\n\r\n SET , 1 \r\n\"Get\",\"user:7\"\r\nDELETE;0x10 # gone\r\n,5") ==
        clean);
  CHECK(trace_of("key\top\n1\tset\nuser:7\tget\n016\tdel\n5\t\n") == clean);
  CHECK(trace_of("sep=;\ntime;key;op;size\n0.5;1;set;64") == trace_of("set 1"));
  CHECK(trace_of("type,key\nset,1") == trace_of("set 1"));
  CHECK(trace_of("get key").size() == 1);
  CHECK(trace_of("time,op,key\n1,,2") == trace_of("2"));
  CHECK(trace_of("time op key\n1 set 2") == trace_of("set 2"));
  CHECK(trace_of("time\top\tkey\n1\t\tset\t2") == trace_of("set 2"));
  CHECK_THROWS_WITH(trace_of("time,op,key\n1,2"), Says("t:2: the heading has 3 columns, but this line 2"));
  CHECK(sets_of_distinct_keys(trace_of("get 2\n1\ndel 2")) == trace_of("set 1\nset 2"));

  CHECK_THROWS_WITH(trace_of("1\n\nput 2"), Says("t:3: 'put' is not set, get, del or probe"));
  CHECK_THROWS_WITH(trace_of("get"), Says("t:1: 'get' needs a key"));
  CHECK_THROWS_WITH(trace_of("set 1 64"), Says("3 words"));
  CHECK_THROWS_WITH(trace_of("get \"a"), Says("not closed"));
  CHECK_THROWS_WITH(trace_of("\x7f"
                             "ELF\x02\x01"),
                    Says("not text"));
  CHECK_THROWS_WITH(trace_of("key\n# nothing\n"), Says("holds no keys"));
}

TEST_CASE("a route is chosen to suit the addresses in use") {
  std::vector<Route> routes;
  for (const auto& [device, address] :
       {std::pair("mlx5_0", "::ffff:10.0.0.5"), {"mlx5_1", "::ffff:10.0.1.5"}}) {
    routes.push_back(route_of(device, 0, Fabric::roce_v1, "fe80::5"));
    routes.push_back(route_of(device, 1, Fabric::roce_v2, "fe80::5"));
    routes.push_back(route_of(device, 2, Fabric::roce_v1, address));
    routes.push_back(route_of(device, 3, Fabric::roce_v2, address));
  }
  const auto choice = [&](const char* tcp_address, const std::optional<RdmaAddress>& peer) {
    const Route route = choose_route(routes, gid_of(tcp_address), peer);
    return fmt::format("{} {}", route.device, route.gid_index);
  };
  const char* management = "::ffff:192.0.2.1";
  const RdmaAddress infiniband{Fabric::infiniband, gid_of("fe80::2:c903:0:9")};
  CHECK(choice(management, {}) == "mlx5_0 3");
  CHECK(choice("::ffff:10.0.1.5", {}) == "mlx5_1 3");
  CHECK(choice(management, RdmaAddress{Fabric::roce_v2, gid_of("::ffff:10.0.1.9")}) == "mlx5_1 3");
  CHECK(choice(management, RdmaAddress{Fabric::roce_v1, gid_of("fe80::9")}) == "mlx5_0 0");
  CHECK_THROWS_WITH(choice(management, infiniband), Says("client uses InfiniBand, and the server RoCE v2"));

  routes.push_back(route_of("mlx5_2", 0, Fabric::infiniband, "fe80::1"));
  routes.push_back(route_of("mlx5_3", 0, Fabric::infiniband, "fe80::2:c903:0:8"));
  CHECK(choice(management, {}) == "mlx5_2 0");
  CHECK(choice("::ffff:10.0.1.5", infiniband) == "mlx5_2 0");
}

TEST_CASE("percentiles are never low, and under 1% high") {
  Random random(3);
  std::array<Histogram, 2> halves;
  CHECK_FALSE(halves[0].quantile(0.5));
  std::vector<double> times;
  for (size_t i = 0; i < 8000; ++i) {
    const std::chrono::nanoseconds time(random.below(uint64_t{1} << random.below(40)));
    halves.at(i % 2).record(time);
    times.push_back(static_cast<double>(time.count()));
  }
  halves[0] += halves[1];
  std::sort(times.begin(), times.end());
  for (size_t rank = 125; rank <= times.size(); rank += 125) {
    const auto time =
        halves[0].quantile(static_cast<double>(rank) / 8000).value_or(std::chrono::nanoseconds(-1));
    CHECK(static_cast<double>(time.count()) >= times[rank - 1]);
    CHECK(static_cast<double>(time.count()) <= times[rank - 1] * (rank == times.size() ? 1 : 1.01));
  }
}

TEST_CASE("throughput settles when three passes agree") {
  const std::vector<Pass> passes{pass_at(50), pass_at(100), pass_at(103), pass_at(99), pass_at(110)};
  for (size_t count = 0; count <= passes.size(); ++count)
    CHECK(has_settled(std::span(passes).first(count)) == (count == 4));
}

TEST_CASE("the verdict counts the preload's faults, but only whole measured passes' speed") {
  BenchResult result{.preparation = {pass_at(1)}, .passes = {pass_at(100), pass_at(2)}};
  result.passes[1].complete = false;
  CHECK(failures_of(result, {.least_ops_per_second = 100}).empty());
  CHECK(failures_of(result, {.least_ops_per_second = 101}).size() == 1);
  result.preparation[0].tally.add_corruption(1, "evidence");
  CHECK(failures_of(result, {}) == std::vector<std::string>{"1 corrupt operation; first, evidence"});
}
