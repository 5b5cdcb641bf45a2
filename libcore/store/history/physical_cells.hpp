#pragma once

#include "model/fabric/physical.hpp"
#include "store/history/cells.hpp"

namespace rdmakit {

/// A row of the grid of the physical layer has a port's readings. That of a node's first port has the node's
/// too.
void write_readings(CellWriter cells, const PortReadings& port, const NodeReadings& node);
void read_readings(CellReader cells, PortReadings& port, NodeReadings& node);

}  // namespace rdmakit
