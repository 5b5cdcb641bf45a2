#include "analysis/counters/reset_scope.hpp"

#include "model/fabric/links.hpp"

namespace rdmakit {

ResetPlan plan_reset(const Sweep& sweep, ResetScope scope) {
  ResetPlan plan;
  for (const PortRef port : listed_ports(sweep)) {
    const PortSample& sample = sweep.sample(port);
    CounterSet counters;
    for (const PortCounterInfo& counter : port_counters()) {
      const bool is_broken = sample.saturated(counter.id) || sample.invalid(counter.id);
      const bool spared =
          (scope.saturated_only && !is_broken) || (scope.errors_only && !is_error(counter.info.symptom));
      if (!spared && (is_broken || sample[counter.id] > 0U)) counters.insert(counter.id);
    }
    if (!counters.empty()) plan.emplace_back(port, counters);
  }
  return plan;
}

}  // namespace rdmakit
