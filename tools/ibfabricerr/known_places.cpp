#include "ibfabricerr/known_places.hpp"

#include "base/error.hpp"
#include "model/fabric/event_filter.hpp"

namespace rdmakit::ibfabricerr {

void require_known_names(const Sweep& places, const Warn& warn) {
  for (const Gap& gap : places.gaps) {
    if (gap.kind != GapKind::not_found) continue;
    const std::string text = gap.name + " is not in the history";
    if (places.selected.empty()) throw Failure("{}", text);
    warn(text);
  }
}

Sweep with_places_of(Sweep kept, const Faults& faults) {
  std::vector<Places> cables;
  for (const Fault& fault : faults) add_cables_of(fault, cables);
  return with_places(std::move(kept), cables);
}

void keep_selected(Faults& faults, const ReadPlan& plan, const std::function<Sweep()>& kept,
                   const Warn& warn) {
  for (Fault& fault : faults) {
    for (FaultPart& part : fault.parts) rename_ends(part.ends, plan.names);
  }
  if (plan.ports.everything()) return;
  const Sweep places = as_planned(with_places_of(kept(), faults), plan);
  if (warn) require_known_names(places, warn);
  std::erase_if(faults, [&](const Fault& fault) { return !concerns_selection(fault, places); });
}

}  // namespace rdmakit::ibfabricerr
