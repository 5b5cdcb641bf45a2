#pragma once

#include "model/fabric/event.hpp"
#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"
#include "model/fault.hpp"

// Choosing events and faults as ports are chosen.
namespace rdmakit {

void rename_ends(Places& ends, const NameMap& names);
/// The sweep with all these nodes, ports and cables, so that a filter also finds those that are gone.
Sweep with_places(Sweep sweep, const std::vector<Places>& cables);
/// Adds what `with_places` needs of a fault.
void add_cables_of(const Fault& fault, std::vector<Places>& cables);
/// The places with the LIDs that they had in another sweep. A port keeps a LID that it has already, and no
/// LID is given twice.
Sweep with_lids_of(Sweep places, const Sweep& other);
/// What happens to the whole fabric or its subnet manager concerns every selection.
bool concerns_selection(const Event& event, const Sweep& places);
bool concerns_selection(const Fault& fault, const Sweep& places);
bool is_selected(const Place& place, const Sweep& places);

}  // namespace rdmakit
