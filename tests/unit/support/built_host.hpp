#pragma once

#include "rules/host/check.hpp"
#include "unit/catch.hpp"

namespace rdmakit::testing {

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
inline Verdicts verdicts_of(const Findings& findings) {
  Verdicts verdicts;
  for (const Finding& finding : findings) {
    const auto [evidence, advice] = finding.sentences();
    CHECK((evidence.ends_with('.') && advice.ends_with('.')));
    verdicts.push_back(fmt::format("{} {}{}", to_string(finding.severity), finding.rule->name,
                                   finding.ends.empty() ? "" : " " + finding.ends[0].text()));
  }
  return verdicts;
}

inline Verdicts judged(const HostSnapshot& host, const HostExpectations& expected = {}) {
  return verdicts_of(check_host({host, expected}));
}

}  // namespace rdmakit::testing
