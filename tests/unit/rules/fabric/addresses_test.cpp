#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: addresses") {
  check_family<Scene>(
      addresses_family,
      {
          {"duplicate_guid", Severity::critical,
           [](Scene& s) { s.builder().add_gap(gap_at(GapKind::duplicate_guid, s.swept(s.host.peer()))); },
           [](Scene& s) { s.builder().edit(s.swept(s.host).node()).name = s.other.node()->name; }},
          {"duplicate_lid", Severity::critical, [](Scene& s) { s.edit(s.host).lid = s.other->lid; },
           [](Scene& s) { s.edit(s.host).lid = 5000; }},
          {"no_lid", Severity::warning, [](Scene& s) { s.fail(GapKind::not_configured, ""); },
           [](Scene& s) {
             s.fail(GapKind::not_configured, "");
             s.edit(s.host).state = PortState::init;
           }},
          {"link_not_active", Severity::warning, [](Scene& s) { s.edit(s.host).state = PortState::armed; },
           [](Scene& s) { s.edit(s.host).state = PortState::unknown; }},
      });
}

}  // namespace rdmakit::testing
