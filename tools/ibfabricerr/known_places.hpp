#pragma once

#include <functional>

#include "base/warn.hpp"
#include "model/fault.hpp"
#include "source/source.hpp"

// Applying --nodes to what a history or a state remembers, of which some may be gone from the fabric.
namespace rdmakit::ibfabricerr {

/// Tells of each name that matches nothing. Throws Failure if none matches.
void require_known_names(const Sweep& places, const Warn& warn);

/// The kept sweep with the places of these faults.
Sweep with_places_of(Sweep kept, const Faults& faults);
/// Gives the faults the plan's names, and drops those outside its selection.
void keep_selected(Faults& faults, const ReadPlan& plan, const std::function<Sweep()>& kept,
                   const Warn& warn);

}  // namespace rdmakit::ibfabricerr
