#include "ibfabricerr/criteria.hpp"

#include <memory>

#include "analysis/fabric/comparable.hpp"
#include "analysis/plan/planned_cabling.hpp"
#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "source/saved/saved_source.hpp"
#include "source/saved/saved_subnets.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

ReadPlan check_plan(const CriteriaOptions& options, const PortFilter& ports, bool is_live) {
  if (options.routing && !options.paths) throw UsageError("--routing needs --paths");
  if (options.paths && !ports.names_nodes())
    throw UsageError("--paths needs the job's hosts, as in --nodes gpu[001-064]");
  if (!is_live && (options.routes || options.routing == Reach::static_routes)) {
    throw UsageError("{} needs a live fabric, since no saved file holds the forwarding tables",
                     options.routes ? "--routes" : "--routing static");
  }
  ReadPlan plan{options.counters.data(), ports};
  plan.managers = true;
  plan.partitions = true;
  plan.all_routes = options.routes;
  options.physical.apply_to(plan, is_live);
  if (options.paths) plan.ports.reach = options.routing.value_or(Reach::shortest_paths);
  return plan;
}

}  // namespace

template <class Work>
bool Criteria::attempt(const Work& work) const {
  if (setbacks_ != nullptr) return setbacks_->attempt(work);
  work();
  return true;
}

Criteria::Criteria(CriteriaOptions options, const FabricOptions& fabric, bool is_live, const Output& output,
                   Setbacks* setbacks)
    : warn(output.warner()),
      plan(check_plan(options, fabric.ports, is_live)),
      options_(std::move(options)),
      setbacks_(setbacks) {
  lacks_acknowledgements_ =
      !attempt([&] { known_faults = load_acknowledgements(options_.acknowledged, warn); });
  attempt([&] { plan.names = plan_for(fabric, plan.data, output).names; });
  const bool has_thresholds = attempt([&] { thresholds = options_.counters.load_thresholds(); });
  lacks_criteria_ = !attempt([&] { read_expected(); }) || !has_thresholds;
}

void Criteria::read_expected() {
  std::vector<NamedSweep> subnets;
  CablePlan cable_plan;
  for (const std::string& path : options_.expect) {
    if (auto saved = SavedSource(path, warn).read_expected(whole_plan(), cable_plan))
      subnets.push_back({path, std::move(*saved)});
  }
  if (!subnets.empty() && !cable_plan.files.empty())
    throw UsageError("--expect takes saved fabrics or cable plans, but not both");
  std::optional<Sweep> expected;
  if (!subnets.empty()) expected = join_saved_subnets(std::move(subnets));
  if (expected && !plan.ports.everything()) selected_expected_ = as_planned(*expected, plan);
  expected_ = std::move(expected);
  cable_plan_ = std::move(cable_plan);
}

ReadPlan Criteria::whole_plan() const {
  ReadPlan whole = plan;
  whole.all_routes = plan.needs_routes();
  whole.ports = {};
  return whole;
}

void Criteria::add_expected(FabricEvidence& evidence, bool is_whole) const {
  if (expected_) {
    require_same_fabric(*expected_, join(options_.expect, " or "), evidence.sweep);
    evidence.expected = selected_expected_ && !is_whole ? &*selected_expected_ : &*expected_;
  } else if (!cable_plan_.files.empty()) {
    const auto planned = std::make_shared<PlannedCabling>(resolve_plan(cable_plan_, evidence.sweep));
    planned->cabling = as_planned(std::move(planned->cabling), is_whole ? whole_plan() : plan);
    evidence.expected = &planned->cabling;
    evidence.plan = planned;
  }
}

FabricEvidence Criteria::evidence_from(const Readings& readings) const {
  FabricEvidence evidence{.sweep = readings.sweep,
                          .baseline = readings.baseline ? &*readings.baseline : nullptr,
                          .thresholds = thresholds,
                          .suppressed = options_.counters.suppressed,
                          .all_routes = options_.routes,
                          .wants_physical = options_.physical.all,
                          .past = readings.past,
                          .remembered = readings.remembered ? &*readings.remembered : nullptr,
                          .found_history = readings.found_history,
                          .problems = readings.problems,
                          .expected_from = join(expected_ ? options_.expect : cable_plan_.files, ", "),
                          .each_host = options_.each_host};
  evidence.lacks_criteria = !attempt([&] { add_expected(evidence, readings.is_whole); }) || lacks_criteria_;
  if (setbacks_ != nullptr) std::ranges::copy(setbacks_->problems(), std::back_inserter(evidence.problems));
  if (evidence.expected_cabling() == nullptr || evidence.expected_cabling()->selected.empty())
    require_a_match(readings.sweep);
  return evidence;
}

FabricVerdict Criteria::check(const Readings& readings) const {
  FabricMemory memory = readings.memory();
  memory.lacks_acknowledgements = lacks_acknowledgements_;
  // The check of the selection follows, and has the same to say.
  const bool is_reported = !readings.is_whole || plan.ports.everything();
  return check_fabric(evidence_from(readings), known_faults, is_reported ? warn : Warn(), memory);
}

}  // namespace rdmakit::ibfabricerr
