#include <random>

#include "check/engine.hpp"
#include "unit/rules/fleet/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fleet rules: host addresses") {
  const std::vector<RuleCase<FleetScene>> cases{
      {"duplicate_address", Severity::warning,
       [](FleetScene& s) { s.setting(0, 0, "address") = s.setting(1, 0, "address"); },
       [](FleetScene& s) { s.setting(0, 0, "address") = s.setting(0, 1, "address"); }},
      {"wrong_subnet", Severity::warning, [](FleetScene& s) { s.setting(0, 0, "subnet") = "10.0.0.0/24"; },
       [](FleetScene& s) { s.setting(0, 0, "subnet").clear(); }},
  };
  check_family<FleetScene>(host_addresses_family, cases);
}

TEST_CASE("a host with one rail in a subnet of its own is drained only if its switch says so") {
  FleetScene scene(33, 1);
  scene.setting(32, 0, "subnet") = "10.9.0.0/24";
  std::vector<Neighbour>& heard = scene.hosts[32].ports[0].neighbours;
  CHECK(!places_to_drain(scene.check()).empty());
  heard[0].chassis = heard[0].name = "leaf9";
  CHECK(!needs_attention(scene.check()));
  for (FleetHost& host : scene.hosts) host.ports[0].neighbours.clear();
  CHECK(needs_attention(scene.check()));
  CHECK(places_to_drain(scene.check()).empty());
}

TEST_CASE("each way to number a site is quiet, and two swapped addresses stand out in it") {
  enum class Numbering { by_rail, by_rack, by_cable };
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (unsigned round = 0; round < 60; ++round) {
    const auto numbering = static_cast<Numbering>(round % 3);
    const bool has_routes = round % 2 == 0;
    const size_t rails = 2 + random() % 7;
    const size_t rack = 8 + random() % 25;
    // The last rack may have as little as one host.
    FleetScene scene(rack * (1 + random() % 4) + 1 + random() % rack, rails);
    CAPTURE(round, rails, rack, scene.hosts.size());
    for (size_t host = 0; host < scene.hosts.size(); ++host) {
      for (size_t rail = 0; rail < rails; ++rail) {
        const std::string start = fmt::format("10.{}.{}.", rail, host / rack);
        const std::string subnet = numbering == Numbering::by_rail ? fmt::format("10.{}.0.0/16", rail)
                                   : numbering == Numbering::by_rack
                                       ? start + "0/24"
                                       : fmt::format("{}{}/31", start, 2 * (host % rack));
        scene.setting(host, rail, "address") = fmt::format("{}{}", start, 2 * (host % rack) + 1);
        scene.setting(host, rail, "subnet") = has_routes ? subnet : "";
      }
    }
    const auto warned_hosts = [&] {
      std::vector<std::string> hosts;
      for (const Finding& finding : scene.check()) {
        if (finding.severity > Severity::info) std::ranges::copy(finding.hosts(), std::back_inserter(hosts));
      }
      return hosts;
    };
    CHECK(warned_hosts().empty());
    const size_t odd = random() % rack;
    for (const char* name : {"address", "subnet"})
      std::swap(scene.setting(odd, 0, name), scene.setting(odd, 1, name));
    CHECK(warned_hosts() == std::vector{scene.hosts[odd].name});
  }
}

}  // namespace rdmakit::testing
