#pragma once

#include <string_view>

#include "cli/tool.hpp"

namespace rdmakit::ibfabricerr {

// Each command owns its settings.
Command check_command();
Command path_command();
Command sweep_command();
Command links_command();
Command topology_command();
Command recable_command();
Command phy_command();
Command nodes_command();
Command record_command();
Command faults_command();
Command events_command();
Command reset_command();
Command explain_command();

constexpr std::string_view sweep_prefix = "ibfabric";

}  // namespace rdmakit::ibfabricerr
