#pragma once

#include <fmt/format.h>

#include <memory>

#include "rules/fleet/check.hpp"
#include "rules/fleet/families.hpp"
#include "unit/rules/rule_case.hpp"

namespace rdmakit::testing {

/// Healthy hosts with a leaf and a subnet for each rail, to which a case adds what it needs.
struct FleetScene : Fleet {
  explicit FleetScene(size_t count = 8, size_t rails = 4) {
    for (size_t host = 0; host < count; ++host) {
      hosts.push_back({fmt::format("elm{}", host)});
      for (size_t rail = 0; rail < rails; ++rail) {
        const std::string device = fmt::format("mlx5_{}", rail);
        const std::string leaf = fmt::format("leaf{}", rail);
        hosts.back().ports.push_back({.device = device,
                                      .links = {"eth"},
                                      .neighbours = {{"eth", leaf, leaf, fmt::format("swp{}", host)}}});
        const NamedValues settings{{"device", device},
                                   {"slot", rail},
                                   {"chip", "MT4129"},
                                   {"mtu", 9000},
                                   {"gbps", 400},
                                   {"state", "active"},
                                   {"address", fmt::format("10.{}.0.{}", rail, host)},
                                   {"subnet", fmt::format("10.{}.0.0/16", rail)}};
        for (const auto& [name, value] : settings) setting(host, rail, name) = value.text();
      }
    }
  }

  std::string& setting(size_t host, size_t rail, std::string_view name) {
    return hosts[host].ports[rail].settings.at(setting_index(port_settings(), name));
  }
  /// For the first rail of the first host.
  void plan_cable(const char* leaf, const char* port, const char* rate = "400G") {
    plan =
        CablePlan{{"plan.csv"},
                  {{{{{leaf, port}, {"elm0", "mlx5_0"}}}, {}, std::make_shared<RateWords>(RateWords{rate})}}};
  }
  const Findings& check() {
    verdict = std::make_unique<FleetVerdict>(*this, plan ? &*plan : nullptr);
    return verdict->findings();
  }

  std::optional<CablePlan> plan;
  std::unique_ptr<FleetVerdict> verdict;
};

}  // namespace rdmakit::testing
