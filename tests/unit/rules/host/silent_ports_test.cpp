#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: silent ports") {
  check_family<HostScene>(silent_ports_family, {
                                                   {"port_silent", Severity::critical,
                                                    [](HostScene& s) { s.port(0).state_code.reset(); },
                                                    [](HostScene& s) {
                                                      s.port(0).state_code.reset();
                                                      s.port(0).role = PortRole::management;
                                                    }},
                                               });
}

}  // namespace rdmakit::testing
