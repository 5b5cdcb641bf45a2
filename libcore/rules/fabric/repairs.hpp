#pragma once

#include <string>
#include <string_view>

#include "analysis/plan/panel_names.hpp"
#include "analysis/plan/plug_moves.hpp"
#include "check/rule.hpp"

namespace rdmakit {

// The words for a technician.

/// It is listed under the switch that the port's cable ends at.
Repair repair_at(const Facts& facts, PortRef port, std::string_view action, std::string text);
/// "Move the cable in leaf3 1/4/1 to 1/4/2." There must be a move.
Repair repair_by_moves(const Facts& facts, const PlugMoves& moves);

}  // namespace rdmakit
