#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: addressing") {
  check_family<HostScene>(addressing_family, {
                                                 {"no_address", Severity::warning,
                                                  [](HostScene& s) {
                                                    s.on_ethernet().port(0).has_address = false;
                                                    s.port(1).has_address = true;
                                                    s.port(2).has_address = true;
                                                  },
                                                  [](HostScene& s) {
                                                    s.on_ethernet().port(0).has_address = false;
                                                    s.port(1).has_address = false;
                                                    s.port(2).has_address = false;
                                                  }},
                                                 {"shared_subnet", Severity::warning,
                                                  [](HostScene& s) {
                                                    for (HostDevice& device : s.on_ethernet().devices) {
                                                      device.ports[0].netdev = device.name;
                                                      device.ports[0].subnets = {{"192.0.2.0/24", true}};
                                                    }
                                                  },
                                                  [](HostScene& s) {
                                                    for (HostDevice& device : s.on_ethernet().devices) {
                                                      device.ports[0].netdev = device.name;
                                                      device.ports[0].subnets = {{"192.0.2.0/24", false}};
                                                    }
                                                  }},
                                             });
}

}  // namespace rdmakit::testing
