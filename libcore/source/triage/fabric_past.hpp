#pragma once

#include <string>

#include "model/triage/incident.hpp"

// What a history knows. These throw UsageError if it cannot be read.
namespace rdmakit {

/// All that was wrong within the span, and the fabric as it was at the time `before`.
FabricPast read_fabric_past(const std::string& path, TimeSpan span, WallTime before, Problems& problems);
/// The one fault with that number, and the fabric as it was before it.
FabricPast read_fault(const std::string& path, uint64_t id);

}  // namespace rdmakit
