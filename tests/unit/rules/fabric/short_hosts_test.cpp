#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: short hosts") {
  check_family<Scene>(short_hosts_family, {
                                              {"missing_rail", Severity::warning,
                                               [](Scene& s) {
                                                 s.fabric.pull(s.host);
                                                 s.baseline.reset();
                                               },
                                               [](Scene& s) {
                                                 s.fabric.pull(s.host);
                                                 s.baseline.reset();
                                                 for (unsigned rail = 1; rail < s.fabric.shape.rails; ++rail)
                                                   s.fabric.pull(s.fabric.adapter(1, rail));
                                               }},
                                              {"too_few_links", Severity::warning,
                                               [](Scene& s) { s.each_host.ports = s.fabric.shape.rails + 1; },
                                               [](Scene& s) { s.each_host.ports = s.fabric.shape.rails; }},
                                          });
}

}  // namespace rdmakit::testing
