#pragma once

#include "analysis/fleet/facts.hpp"
#include "format/document.hpp"

namespace rdmakit {

/// For each type of host and each setting that should be equal, the hosts that have each value. The settings
/// that differ come first.
std::vector<Section> setting_sections(const FleetFacts& facts);

}  // namespace rdmakit
