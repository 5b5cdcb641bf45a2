#pragma once

#include <functional>

#include "source/mad/counter_reader.hpp"

namespace rdmakit {

/// Counters come by LID and do not say whose they are. This asks who answers at the group's LID now.
/// If it is not the group's node, or nobody, the group loses its counters and gets a gap.
void verify_lid(MadEngine& engine, Fabric& fabric, const PortGroup& group,
                std::function<void(bool confirmed)> then);

/// Finds ports whose LID ranges overlap, gives each a gap, and returns them.
std::vector<PortGroup> report_duplicate_lids(Fabric& fabric);

}  // namespace rdmakit
