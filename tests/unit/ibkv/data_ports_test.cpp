#include "verbs/data_ports.hpp"

#include "unit/catch.hpp"

using namespace rdmakit;
using namespace rdmakit::net;

TEST_CASE("a port that carries no data is used only when it is asked for") {
  const HostSnapshot host{
      .devices = {
          {.name = "nvlink", .ports = {{.role = PortRole::management}}},
          {.name = "uplink", .ports = {{.number = 1}, {.number = 2, .role = PortRole::representor}}}}};
  CHECK(is_passed_over(host, {}, "nvlink", 1));
  CHECK(is_passed_over(host, {"uplink"}, "uplink", 2));
  CHECK_FALSE(is_passed_over(host, {}, "uplink", 1));
  CHECK_FALSE(is_passed_over(host, {}, "added_later", 1));
  CHECK_FALSE(is_passed_over(host, {"nvlink"}, "nvlink", 1));
  CHECK_FALSE(is_passed_over(host, {"uplink", 2}, "uplink", 2));
}
