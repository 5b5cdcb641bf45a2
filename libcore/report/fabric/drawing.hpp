#pragma once

#include "analysis/fabric/check.hpp"
#include "base/sink.hpp"

namespace rdmakit {

/// The switches for Graphviz, a row for each tier, with the findings above info in colour.
void write_drawing(Sink& sink, const FabricCheck& check, const FabricFindings& findings);

}  // namespace rdmakit
