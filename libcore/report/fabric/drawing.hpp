#pragma once

#include "analysis/fabric/facts.hpp"
#include "base/sink.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// The switches for Graphviz, a row for each tier, with the findings above info in colour.
void write_drawing(Sink& sink, const Facts& facts, const Findings& findings);

}  // namespace rdmakit
