#pragma once

#include "model/fabric/sweep_builder.hpp"
#include "source/mad/engine.hpp"
#include "source/source.hpp"

namespace rdmakit {

/// Asks NVIDIA's selected nodes for their physical layer and their uptime. It sends only Get. What a node
/// does not offer stays absent, and leaves no gap.
void read_physical_layer(MadEngine& engine, SweepBuilder& builder, VendorData wanted);

}  // namespace rdmakit
