#pragma once

#include "model/fabric/event.hpp"
#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"

// Choosing events as ports are chosen.
namespace rdmakit {

void rename_ends(std::vector<Event>& events, const NameMap& names);
/// The sweep with every port that the events name, so that a filter also finds those that are gone.
Sweep with_ends_of(Sweep sweep, const std::vector<Event>& events);
/// The places with the LIDs that they had in another sweep. A port keeps a LID that it has already, and no
/// LID is given twice.
Sweep with_lids_of(Sweep places, const Sweep& other);
/// What happens to the whole fabric or its subnet manager concerns every selection.
bool concerns_selection(const Event& event, const Sweep& places);

}  // namespace rdmakit
