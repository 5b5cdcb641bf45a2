#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: drops") {
  check_family<Scene>(
      drops_family,
      {
          {"config_errors", Severity::warning, [](Scene& s) { s.raise(PortCounter::rcv_constraint_errors); },
           [](Scene& s) { s.raise(PortCounter::dlid_mapping_errors); }},
          {"relay_errors", Severity::info, [](Scene& s) { s.raise(PortCounter::rcv_switch_relay_errors); },
           [](Scene& s) {
             s.baseline = s.fabric.sweep();
             s.raise(PortCounter::rcv_constraint_errors);
           }},
          {"discards", Severity::warning, [](Scene& s) { s.raise(PortCounter::xmit_discards); },
           [](Scene& s) {
             s.fabric.reboot(1);
             s.fabric.add(s.host.peer(), PortCounter::xmit_discards, 50'000);
           }},
          {"link_down_discards", Severity::info,
           [](Scene& s) {
             s.baseline = s.fabric.sweep();
             s.fabric.reboot(1);
             s.fabric.add(s.host.peer(), PortCounter::xmit_discards, 9);
           },
           [](Scene& s) {
             s.baseline = s.fabric.sweep();
             s.fabric.add(s.host.peer(), PortCounter::xmit_discards, 9);
           }},
          {"management_drops", Severity::info, [](Scene& s) { s.raise(PortCounter::vl15_dropped); },
           [](Scene& s) { s.raise(PortCounter::xmit_discards); }},
      });
}

}  // namespace rdmakit::testing
