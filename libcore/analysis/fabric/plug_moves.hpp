#pragma once

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// Gives each wrong_cable finding its moves. Together they put no two plugs into one port.
void plan_plug_moves(const Facts& facts, FabricFindings& findings);

}  // namespace rdmakit
