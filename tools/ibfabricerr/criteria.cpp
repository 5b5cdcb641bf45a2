#include "ibfabricerr/criteria.hpp"

#include <memory>

#include "analysis/fabric/comparable.hpp"
#include "analysis/plan/planned_cabling.hpp"
#include "cli/fabric/sources.hpp"
#include "source/saved/saved_source.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

ReadPlan check_plan(const CriteriaOptions& options, const FabricOptions& fabric, bool is_live,
                    const Output& output) {
  if (options.routing && !options.paths) throw UsageError("--routing needs --paths");
  if (options.paths && !fabric.ports.names_nodes())
    throw UsageError("--paths needs the job's hosts, as in --nodes gpu[001-064]");
  if (!is_live && (options.routes || options.routing == Reach::static_routes)) {
    throw UsageError("{} needs a live fabric, since no saved file holds the forwarding tables",
                     options.routes ? "--routes" : "--routing static");
  }
  ReadPlan plan = plan_for(fabric, options.counters.data(), output);
  plan.managers = true;
  plan.all_routes = options.routes;
  // What is saved costs the fabric nothing.
  if (options.phy || !is_live) plan.vendor = VendorData::nodes_and_ports;
  if (options.paths) plan.ports.reach = options.routing.value_or(Reach::shortest_paths);
  return plan;
}

}  // namespace

Criteria::Criteria(const CriteriaOptions& options, const FabricOptions& fabric, bool is_live,
                   const Output& output)
    : warn([&output](const std::string& text) { output.warn(text); }),
      known_faults(load_acknowledgements(options.acknowledged, warn)),
      plan(check_plan(options, fabric, is_live, output)),
      thresholds(options.counters.load_thresholds()),
      options_(options) {
  for (const std::string& path : options.expect) {
    if (auto saved = SavedSource(path, warn).read_expected(plan, cable_plan_)) expected_ = std::move(saved);
  }
  if (expected_ && !cable_plan_.files.empty())
    throw UsageError("--expect takes one saved fabric or several cable plans, but not both");
}

FabricEvidence Criteria::evidence_from(const Readings& readings) const {
  FabricEvidence evidence{.sweep = readings.sweep,
                          .baseline = readings.baseline ? &*readings.baseline : nullptr,
                          .thresholds = thresholds,
                          .suppressed = options_.counters.suppressed,
                          .all_routes = options_.routes,
                          .wants_physical = options_.phy,
                          .past = readings.past};
  if (expected_) {
    require_same_fabric(*expected_, options_.expect.back(), readings.sweep);
    evidence.expected = &*expected_;
  } else if (!cable_plan_.files.empty()) {
    const auto planned = std::make_shared<PlannedCabling>(resolve_plan(cable_plan_, readings.sweep));
    planned->cabling = as_planned(std::move(planned->cabling), plan);
    evidence.expected = &planned->cabling;
    evidence.plan = planned;
  }
  if (evidence.expected_cabling() == nullptr || evidence.expected_cabling()->selected.empty())
    require_a_match(readings.sweep);
  return evidence;
}

}  // namespace rdmakit::ibfabricerr
