#pragma once

#include <optional>

#include "model/fabric/sweep.hpp"
#include "model/fault.hpp"

// A baseline has the cabling as it last was, right or wrong. Faults keep it as it was before them.
namespace rdmakit {

/// The baseline's cabling with the cables that the faults keep. Nothing if they keep none.
std::optional<Sweep> remembered_cabling(const Sweep& baseline, const Faults& faults);

/// Those that `cabling` has at the part's places.
std::vector<KeptCable> cables_at(const FaultPart& part, const Sweep& cabling);

}  // namespace rdmakit
