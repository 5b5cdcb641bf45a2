#pragma once

#include "analysis/fabric/facts.hpp"
#include "base/text.hpp"
#include "check/family.hpp"
#include "check/group.hpp"

namespace rdmakit {

using FabricFamily = Family<Facts>;

// Each is in the file of its name.
extern const FabricFamily managers_family;
extern const FabricFamily lost_links_family;
extern const FabricFamily missing_names_family;
extern const FabricFamily lossy_path_family;
extern const FabricFamily silent_nodes_family;
extern const FabricFamily unread_nodes_family;
extern const FabricFamily miscabling_family;
extern const FabricFamily rails_family;
extern const FabricFamily plan_remarks_family;
extern const FabricFamily uplinks_family;
extern const FabricFamily short_hosts_family;
extern const FabricFamily addresses_family;
extern const FabricFamily degraded_links_family;
extern const FabricFamily planes_family;
extern const FabricFamily partitions_family;
extern const FabricFamily damage_family;
extern const FabricFamily signal_family;
extern const FabricFamily echoes_family;
extern const FabricFamily link_downs_family;
extern const FabricFamily drops_family;
extern const FabricFamily congestion_family;
extern const FabricFamily cooling_family;
extern const FabricFamily firmware_family;
extern const FabricFamily stuck_counters_family;
extern const FabricFamily broken_routes_family;
extern const FabricFamily uneven_routes_family;
extern const FabricFamily credit_loops_family;

// Each is in the file of its cause.
void join_effects_of_lossy_path(Findings& findings);
void join_effects_of_lost_links(Findings& findings);
void join_missing_names(Findings& findings);
void join_echoes(Findings& findings);
void join_effects_of_managers(Findings& findings);
void join_effects_of_broken_routes(Findings& findings);
void join_unread_nodes(Findings& findings);

}  // namespace rdmakit
