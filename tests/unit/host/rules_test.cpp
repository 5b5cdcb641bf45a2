#include <set>

#include "analysis/host/acknowledge.hpp"
#include "analysis/host/health.hpp"
#include "analysis/host/history.hpp"
#include "report/host/finding_words.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

using Verdicts = std::vector<std::string>;

constexpr PcieLink gen5{32, 16};
constexpr PcieLink gen4{16, 16};

/// A host of healthy adapters named a0, a1 and so on, which a test then spoils.
struct BuiltHost : HostSnapshot {
  explicit BuiltHost(unsigned infiniband = 2) { add(infiniband, "InfiniBand", 400, "fabric"); }

  BuiltHost& add(unsigned count, const char* layer, double gbps, const char* model) {
    for (unsigned i = 0; i < count; ++i) {
      const std::string name = "a" + std::to_string(devices.size());
      const HostPort active{
          .device = name, .state_code = 4, .reported_rate = PortRate{gbps}, .link_layer = layer};
      devices.push_back({.name = name,
                         .firmware = "28.1",
                         .model = model,
                         .guid = devices.size() + 1,
                         .pcie_capability = gen5,
                         .pcie_path = {{name, "bridge", gen5, gen5, gen5}},
                         .ports = {active}});
    }
    return *this;
  }
  HostPort& port(size_t device) { return devices[device].ports[0]; }
  BuiltHost& take_down(size_t device) {
    port(device).state_code = 1;
    return *this;
  }
  BuiltHost& set_counter(const char* name, uint64_t value, const char* driver = "mlx5") {
    devices[0].driver = driver;
    port(0).counters = {make_counter(driver, CounterGroup::standard, name, value).value_or(Counter{})};
    return *this;
  }
};

/// Each finding as "severity rule place", having checked that it can be worded.
Verdicts verdicts_of(HostFindings findings) {
  rank_worst_first(findings);
  Verdicts verdicts;
  for (const HostFinding& finding : findings) {
    const WordedFinding worded = word_host_finding(finding, "node");
    CHECK(worded.evidence.ends_with('.'));
    CHECK(worded.advice.ends_with('.'));
    verdicts.push_back(std::string(to_string(finding.severity)) + " " + std::string(finding.rule->name) +
                       (finding.ends.empty() ? "" : " " + finding.ends[0].label()));
  }
  return verdicts;
}

Verdicts judged(const HostSnapshot& host, const HostExpectations& expected = {}) {
  return verdicts_of(judge_host(host, expected));
}

Verdicts after_rise(const char* counter, uint64_t from, uint64_t to, const char* driver = "mlx5") {
  return verdicts_of(judge_history(baseline_of(BuiltHost().set_counter(counter, from, driver)),
                                   baseline_of(BuiltHost().set_counter(counter, to, driver))));
}

}  // namespace

TEST_CASE("each host rule has a name of its own, and all three texts") {
  std::set<std::string_view> names;
  for (const Rule* rule : host_rules()) {
    CHECK(names.insert(rule->name).second);
    CHECK((rule->fires.ends_with('.') && rule->matters.ends_with('.') && rule->advice.ends_with('.')));
  }
}

TEST_CASE("an inactive port is diagnosed by its states, unless it carries no data") {
  BuiltHost host;
  CHECK(judged(host).empty());
  CHECK(judged(host.take_down(0)) == Verdicts{"critical port_down a0/1"});
  host.port(0).physical_state_code = 3;
  CHECK(judged(host) == Verdicts{"critical port_disabled a0/1"});
  host.port(0).link_layer = "Ethernet";
  CHECK(judged(host) == Verdicts{"critical port_down a0/1"});
  host.port(0).state_code = 2;
  CHECK(judged(host) == Verdicts{"critical no_subnet_manager a0/1"});
  host.port(0).state_code.reset();
  CHECK(judged(host) == Verdicts{"critical port_silent a0/1"});
  host.port(0).role = PortRole::management;
  CHECK(judged(host).empty());
}

TEST_CASE("an idle VF is no fault, unless it is a guest's") {
  BuiltHost host;
  host.take_down(1).devices[1].function = PciFunction::virtual_function;
  CHECK(judged(host).empty());
  host.devices[1].in_guest = true;
  CHECK(judged(host) == Verdicts{"critical port_down a1/1"});
}

TEST_CASE("a named device must be there") {
  CHECK(judged(BuiltHost(), {.absent = {"a7/2"}}) == Verdicts{"critical device_absent a7/2"});
  CHECK(judged(BuiltHost(), {.named_devices = {"a0"}}).empty());
}

TEST_CASE("only ports that meet the link layer and the rate count") {
  BuiltHost host;
  host.add(1, "Ethernet", 200, "front");
  CHECK(judged(host, {.ports = 3}).empty());
  CHECK(judged(host, {.ports = 3, .link_layer = "InfiniBand"}) == Verdicts{"critical too_few_ports"});
  CHECK(judged(host, {.ports = 3, .gbps = 400}) == Verdicts{"critical too_few_ports", "info front_end a2/1"});
  CHECK(judged(BuiltHost(), {.link_layer = "Ethernet"}) == Verdicts{"critical too_few_ports"});
  CHECK(judged(host.take_down(2), {.link_layer = "InfiniBand"}) == Verdicts{"info port_down a2/1"});
}

TEST_CASE("a port that is down is spare only if no lesser one is counted in its place") {
  CHECK(judged(BuiltHost(3).take_down(2), {.ports = 2}) == Verdicts{"info port_down a2/1"});
  CHECK(judged(BuiltHost(2).add(2, "Ethernet", 100, "front").take_down(0), {.ports = 2}) ==
        Verdicts{"critical port_down a0/1"});
  CHECK(judged(BuiltHost(2).add(1, "InfiniBand", 200, "storage").take_down(0), {.ports = 2}) ==
        Verdicts{"critical port_down a0/1"});
  CHECK(judged(BuiltHost(1).add(2, "Ethernet", 100, "front").take_down(2), {.ports = 2}) ==
        Verdicts{"info port_down a2/1"});
  CHECK(judged(BuiltHost(1).add(4, "Ethernet", 200, "rail").take_down(2), {.ports = 4}) ==
        Verdicts{"critical port_down a2/1"});
  CHECK(judged(BuiltHost(1).add(4, "Ethernet", 200, "rail").take_down(0), {.ports = 4}) ==
        Verdicts{"info port_down a0/1"});
}

TEST_CASE("a slow Ethernet port is the front end, unless its own model does better") {
  BuiltHost host(0);
  host.add(2, "Ethernet", 400, "rail").add(1, "Ethernet", 100, "front");
  CHECK(judged(host).empty());
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"info front_end a2/1"});
  CHECK(judged(host, {.gbps = 800}).back() == "critical slow_port a2/1");
  host.port(1).reported_rate = PortRate{200};
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"critical slow_port a1/1", "info front_end a2/1"});
  CHECK(judged(host) == Verdicts{"warning slower_than_peers a1/1"});
}

TEST_CASE("a rate that the driver may have made up fails nothing") {
  BuiltHost host;
  host.port(0).reported_rate = PortRate{100};
  host.port(0).rate_trust = RateTrust::unconfirmed;
  CHECK(judged(host, {.ports = 2, .gbps = 100}).empty());
  CHECK(judged(host, {.ports = 2, .gbps = 400}) == Verdicts{"info rate_unknown a0/1"});
  host.port(0).reported_rate.reset();
  host.port(0).rate_trust = RateTrust::exact;
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"warning rate_unknown a0/1"});
}

TEST_CASE("a PCIe link is held against the lower of its ends") {
  BuiltHost host;
  host.devices[0].pcie_path[0].current = gen4;
  CHECK(judged(host) == Verdicts{"warning pcie_degraded a0"});
  host.devices[0].pcie_path[0].bridge_max = gen4;
  CHECK(judged(host) == Verdicts{"info pcie_slot_limit a0"});
}

TEST_CASE("adapters behind one degraded PCIe link share a finding") {
  BuiltHost host;
  for (HostDevice& device : host.devices) device.pcie_path.push_back({"switch", "root", {32, 4}, gen5, gen5});
  const HostFindings findings = judge_host(host, {});
  REQUIRE(verdicts_of(findings) == Verdicts{"warning pcie_degraded a0"});
  CHECK(findings[0].members.size() == 2);
}

TEST_CASE("an adapter without an RDMA device fails, unless the host has enough or a namespace may own it") {
  BuiltHost host;
  host.bare_adapters = {{"0000:17:00.0", AdapterKind::infiniband, "mlx5_core"}};
  CHECK(judged(host) == Verdicts{"critical no_rdma_device 0000:17:00.0"});
  CHECK(judged(host, {.ports = 2}) == Verdicts{"info no_rdma_device 0000:17:00.0"});
  host.add(1, "InfiniBand", 200, "storage");
  CHECK(judged(host, {.ports = 3}) == Verdicts{"critical no_rdma_device 0000:17:00.0"});
  host.bare_adapters[0].may_be_in_namespace = true;
  CHECK(judged(host) == Verdicts{"info no_rdma_device 0000:17:00.0"});
}

TEST_CASE("a bond needs each member to have its link and to be in the aggregator") {
  BuiltHost host;
  const auto with = [&](const Bond& bond) {
    host.port(0).bond = host.port(1).bond = bond;
    return judged(host);
  };
  const Verdicts degraded{"warning bond_degraded a0/1"};
  CHECK(with({"bond0", {{"eth0", true, 1}, {"eth1", true, 1}}, 1, 2}).empty());
  CHECK(with({"bond0", {{"eth0", true}, {"eth1", false}}}) == degraded);
  CHECK(with({"bond0", {{"eth0", true, 1}, {"eth1", true, 2}}, 1}) == degraded);
  CHECK(with({"bond0", {{"eth0", true}, {"eth1", true}}, 1, 1}) == degraded);
  CHECK(with({"bond0", {{"eth0", true}}}) == Verdicts{"info bond_degraded a0/1"});
}

TEST_CASE("an IPoIB interface that is down matters only among others that are up") {
  BuiltHost host;
  host.port(0).ipoib = host.port(1).ipoib = InterfaceState{true, false};
  CHECK(judged(host).empty());
  host.port(1).ipoib = InterfaceState{true, true};
  CHECK(judged(host) == Verdicts{"warning ipoib_down a0/1"});
  host.port(0).ipoib = InterfaceState{false, false};
  CHECK(judged(host) == Verdicts{"info ipoib_down a0/1"});
}

TEST_CASE("firmware is compared within a model") {
  BuiltHost host;
  host.add(1, "Ethernet", 100, "front").devices[2].firmware = "22.5";
  CHECK(judged(host).empty());
  CHECK(judged(host, {.firmware = {"28.*", "22.5"}}).empty());
  host.devices[1].firmware = "28.2";
  CHECK(judged(host) == Verdicts{"warning firmware_mismatch a0"});
  CHECK(judged(host, {.firmware = {"28.1"}}) ==
        Verdicts{"critical firmware_unexpected a1", "info firmware_unexpected a2"});
}

TEST_CASE("a counter at its top is stuck, unless its driver lets it wrap") {
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65535)) == Verdicts{"warning counter_stuck a0/1"});
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65534)).empty());
  CHECK(judged(BuiltHost().set_counter("port_rcv_errors", 65535, "bnxt_re")).empty());
}

TEST_CASE("a rise goes to the rule for its counter") {
  for (const auto& [counter, rule] : {std::pair{"symbol_error", "bit_errors"},
                                      {"link_downed", "link_flap"},
                                      {"port_xmit_discards", "discards"},
                                      {"port_rcv_constraint_errors", "config_errors"}}) {
    CHECK(after_rise(counter, 5, 6) == Verdicts{"warning " + std::string(rule) + " a0/1"});
    CHECK(after_rise(counter, 5, 5).empty());
  }
  CHECK(after_rise("port_rcv_constraint_errors", 255, 0, "bnxt_re") == Verdicts{"warning discards a0/1"});
}

TEST_CASE("an adapter is gone unless it only has another name") {
  CHECK(verdicts_of(judge_history(baseline_of(BuiltHost(2)), baseline_of(BuiltHost(1)))) ==
        Verdicts{"critical adapter_gone a1/1"});
  BuiltHost renamed;
  renamed.devices[1].name = "other";
  CHECK(judge_history(baseline_of(BuiltHost(2)), baseline_of(renamed)).empty());
}

TEST_CASE("acknowledged ports excuse the port count only as far as they explain it") {
  const auto with = [](unsigned ports, const std::string& name) {
    HostFindings findings = judge_host(BuiltHost().take_down(0), {.ports = ports});
    acknowledge_host_findings(findings, {{name, {name}, {}, "ticket"}}, "node");
    return verdicts_of(findings);
  };
  CHECK(with(2, "a0/1") == Verdicts{"info too_few_ports", "info port_down a0/1"});
  CHECK(with(3, "a0") == Verdicts{"critical too_few_ports", "info port_down a0/1"});
  CHECK(with(3, "node.example.org") == Verdicts{"info too_few_ports", "info port_down a0/1"});
  CHECK(with(2, "a1") == Verdicts{"critical too_few_ports", "critical port_down a0/1"});
}
