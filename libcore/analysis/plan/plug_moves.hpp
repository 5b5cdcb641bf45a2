#pragma once

#include <vector>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// A plug that belongs in another port.
struct PlugMove {
  PortRef from;
  PortRef to;  ///< It may be of the expected cabling. None if the cable has no place.
};

using PlugMoves = std::vector<PlugMove>;

/// A cable that does not lead where the expected cabling says.
struct Miswiring {
  struct End {
    PortRef port;
    PortRef due;  ///< The far end that it should have.
  };

  std::vector<End> ends;
  /// What mends it. Several go in a circle, and are one job that their cables share.
  PlugMoves moves;
};

/// Gives each cable its moves. Together they put no two plugs into one port.
void plan_plug_moves(const Facts& facts, const std::vector<Miswiring*>& cables);

}  // namespace rdmakit
