#pragma once

#include <optional>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Only both ends of a link together tell a flap from a boot or a restart. So where one end has gone down or
/// started again and the other was not read, this takes that end's counters out of the sweep. They then stay
/// in the state as they were, and the next sweep that reads both ends judges both over the same time.
/// Gives nothing if there is no such link.
std::optional<Sweep> without_half_read_links(const Sweep& sweep, const Sweep& baseline);

}  // namespace rdmakit
