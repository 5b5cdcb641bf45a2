#pragma once

#include <string>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

/// Names each gap, puts the gaps in a stable order, and merges those that cover a whole node into one.
void tidy_gaps(Fabric& fabric);

/// The gap's port, if it has one that the fabric knows.
const FabricPort* port_of_gap(const Fabric& fabric, const Gap& gap);
/// One sentence that says what is missing, and where.
std::string gap_sentence(const Fabric& fabric, const Gap& gap);

}  // namespace rdmakit
