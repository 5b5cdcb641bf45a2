#include "source/source.hpp"

#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

Sweep as_planned(Sweep stored, const ReadPlan& plan) {
  Sweep sweep = renamed(std::move(stored), plan.names);
  apply_filter(sweep, plan.ports);
  tidy_gaps(sweep);
  return sweep;
}

}  // namespace rdmakit
