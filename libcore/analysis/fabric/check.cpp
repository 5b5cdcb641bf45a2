#include "analysis/fabric/facts.hpp"

namespace rdmakit {

FabricFindings apply_rules(const FabricCheck& check) {
  const Facts facts(check);
  FabricFindings all;
  for (const auto family :
       {find_manager_faults, find_lost_links, find_silent_nodes, find_unread_nodes, find_miscabling,
        find_plan_remarks, find_stray_rails, find_odd_uplinks, find_bad_addresses, find_degraded_links,
        find_counter_faults, find_signal_faults, find_chassis_faults, find_stuck_counters, find_broken_routes,
        find_uneven_routes, find_congestion}) {
    FabricFindings found = family(facts);
    all.insert(all.end(), std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
  }
  return all;
}

}  // namespace rdmakit
