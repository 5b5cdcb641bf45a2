#include "analysis/fabric/reset_plan.hpp"

#include "analysis/fabric/naming.hpp"

namespace rdmakit {

ResetPlan plan_reset(const Fabric& fabric, ResetScope scope) {
  ResetPlan plan;
  for (const FabricPort* port : listed_ports(fabric)) {
    CounterSet counters;
    for (const PortCounterInfo& counter : port_counters()) {
      const bool spared = (scope.saturated_only && !port->counters.saturated(counter.id)) ||
                          (scope.errors_only && !is_error(counter.info.symptom));
      if (!spared && port->counters[counter.id] > 0U) counters.insert(counter.id);
    }
    if (!counters.empty()) plan.emplace_back(port, counters);
  }
  return plan;
}

}  // namespace rdmakit
