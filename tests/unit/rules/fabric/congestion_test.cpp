#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {
namespace {

/// Ten seconds of an aged fabric with one rail, in which the chips' tick is not known.
struct Jam {
  explicit Jam(unsigned seed = 0) : fabric({.rails = 1, .leaves_per_rail = 4}, seed) {
    fabric.age(200);
    before = fabric.sweep();
    fabric.pass_time(std::chrono::seconds(10));
  }
  void stall(PortRef port, double share) {
    fabric.add(port, PortCounter::xmit_wait, static_cast<uint64_t>(share * 250e9 / 8));
  }
  void fill(PortRef port) {
    fabric.add(port, PortCounter::xmit_data, static_cast<uint64_t>(0.82 * 250e9 / 4));
  }
  void stall_hosts_of(unsigned leaf) {
    for (unsigned host = 0; host < 12; ++host) stall(fabric.adapter(leaf * 12 + host), 0.7);
  }
  /// "leaf1/3 14": each root, and its number of victims.
  std::vector<std::string> roots() const {
    const Sweep now = fabric.sweep();
    std::vector<std::string> found;
    for (const Finding& root : of_rule({now, &before}, "congestion_root")) {
      found.push_back(fmt::format("{}/{} {}", root.measurements[0].at.name(),
                                  root.measurements[0].at.port().value_or(0), root.member_count()));
    }
    return found;
  }

  AgedFabric fabric;
  Sweep before;
};
using Roots = std::vector<std::string>;

}  // namespace

TEST_CASE("a slow receiver is found behind any spine, however the fabric has aged") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Jam jam(seed);
    REQUIRE(jam.roots().empty());
    const unsigned spine = seed % 3;
    jam.stall_hosts_of(0);
    jam.stall(jam.fabric.uplink(0, spine), 0.5);
    jam.stall(jam.fabric.uplink(1, spine).peer(), 0.3);
    REQUIRE(jam.roots().empty());
    jam.stall(jam.fabric.adapter(14).peer(), 0.1);
    REQUIRE(jam.roots() == Roots{"leaf1/3 14"});
  }
}

TEST_CASE_METHOD(Jam, "two slow receivers on one switch are both named") {
  stall_hosts_of(1);
  stall(fabric.adapter(14).peer(), 0.4);
  stall(fabric.adapter(15).peer(), 0.3);
  stall(fabric.adapter(16).peer(), 0.03);
  CHECK(roots() == Roots{"leaf1/3 11", "leaf1/4 11"});
}

TEST_CASE_METHOD(Jam, "a leaf whose uplinks are all full is one root") {
  stall_hosts_of(2);
  stall(fabric.adapter(26).peer(), 0.08);
  for (unsigned spine = 0; spine < 3; ++spine) fill(fabric.uplink(2, spine));
  REQUIRE(roots().size() == 1);
  CHECK(roots()[0].starts_with("leaf2/1"));
}

TEST_CASE_METHOD(Jam, "a busy link that waits for the rest of the time is a victim") {
  for (const PortRef hop :
       {fabric.adapter(0), fabric.uplink(0), fabric.uplink(1).peer(), fabric.adapter(14).peer()}) {
    fill(hop);
    stall(hop, 0.17);
  }
  CHECK(roots() == Roots{"leaf1/3 3"});
}

TEST_CASE_METHOD(Jam, "a root beside a port that was not read says so") {
  stall_hosts_of(1);
  stall(fabric.adapter(14).peer(), 0.4);
  Sweep now = fabric.sweep();
  const auto doubt = [&] {
    return of_rule({now, &before}, "congestion_root").at(0).measured("unmeasured_ports").value;
  };
  CHECK(doubt().absent());
  now.sample(now.topology->find_port(fabric.leaf(1)->guid, 5)) = {};
  CHECK(doubt().number() == 1);
}

TEST_CASE_METHOD(Jam, "traffic that has come down does not go up again") {
  stall(fabric.uplink(0).peer(), 0.5);
  stall(fabric.uplink(1), 0.5);
  fill(fabric.uplink(0, 1));
  CHECK(roots().empty());
}

TEST_CASE_METHOD(Jam, "totals and cleared counters show no congestion") {
  stall_hosts_of(1);
  stall(fabric.adapter(14).peer(), 0.4);
  before = fabric.sweep();
  CHECK(of_rule({before}, "congestion_root").empty());
  fabric.clear(fabric.leaf(1));
  fabric.pass_time(std::chrono::seconds(10));
  stall_hosts_of(1);
  stall(fabric.adapter(14).peer(), 0.2);
  CHECK(roots().empty());
}

namespace {

void stall_ports(Scene& scene, const std::vector<PortRef>& ports) {
  scene.baseline = scene.fabric.sweep();
  scene.fabric.pass_time(10s);
  for (const PortRef port : ports) scene.fabric.add(port, PortCounter::xmit_wait, 10'000'000'000);
  // The time has brought ordinary waiting to the others.
  for (const PortRef port : scene.builder().topology().ports()) {
    PortSample& sample = scene.sweep().sample(port);
    const auto before = scene.baseline.value().sample(port)[PortCounter::xmit_wait].value_or(0);
    if (sample[PortCounter::xmit_wait] < before + 10'000'000'000) sample.set(PortCounter::xmit_wait, before);
  }
}

}  // namespace

TEST_CASE("fabric rules: congestion") {
  check_family<Scene>(congestion_family, {
                                             {"congestion_root", Severity::info,
                                              [](Scene& s) {
                                                stall_ports(s, {s.host.peer(), s.other, s.fabric.adapter(0)});
                                              },
                                              [](Scene& s) {
                                                stall_ports(s, {s.host.peer(), s.other});
                                              }},
                                             {"transmit_wait", Severity::info,
                                              [](Scene& s) {
                                                stall_ports(s, {s.host.peer(), s.other});
                                              },
                                              [](Scene& s) {
                                                stall_ports(s, {s.host.peer(), s.other, s.fabric.adapter(0)});
                                              }},
                                         });
}

}  // namespace rdmakit::testing
