#pragma once

#include <vector>

#include "base/input_file.hpp"
#include "model/fleet/fleet.hpp"

namespace rdmakit {

/// From the output of `lldpctl -f json0`: the one switch that each interface has heard. An interface that
/// has heard several tells nothing of its cable, and is left out. Throws UsageError with the file and cause.
std::vector<Neighbour> parse_lldp_neighbours(const InputFile& file);

}  // namespace rdmakit
