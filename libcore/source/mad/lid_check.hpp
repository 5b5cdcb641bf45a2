#pragma once

#include <functional>

#include "source/mad/counter_reader.hpp"

namespace rdmakit {

/// Counters come by LID and do not say whose they are. This asks who answers at the group's LID now.
/// If it is not the group's node, or nobody, the group loses its counters and gets a gap.
void verify_lid(MadEngine& engine, Fabric& fabric, const PortGroup& group,
                std::function<void(bool confirmed)> then);

/// Replaces a cache's word on a switch's links with their present state and rate. Call it once the
/// switch's LID is confirmed.
void refresh_switch_links(MadEngine& engine, Fabric& fabric, const FabricNode& node);

}  // namespace rdmakit
