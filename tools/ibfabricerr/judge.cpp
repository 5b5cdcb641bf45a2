#include "ibfabricerr/judge.hpp"

#include "analysis/fabric/acknowledge.hpp"
#include "analysis/fabric/comparable.hpp"
#include "analysis/fabric/looking_back.hpp"
#include "analysis/fabric/planned_cabling.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/inputs.hpp"
#include "source/saved/saved_source.hpp"
#include "source/settings/acknowledgements.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

Plan check_plan(const Settings& settings, bool is_live, const Output& output) {
  if (settings.routing && !settings.paths) throw UsageError("--routing needs --paths");
  if (settings.paths && !settings.fabric.ports.names_nodes())
    throw UsageError("--paths needs the job's hosts, as in --nodes gpu[001-064]");
  if (!is_live && (settings.routes || settings.routing == Reach::static_routes)) {
    throw UsageError("{} needs a live fabric, since no saved file holds the forwarding tables",
                     settings.routes ? "--routes" : "--routing static");
  }
  Plan plan = counter_plan(settings, output);
  plan.managers = true;
  plan.all_routes = settings.routes;
  // What is saved costs the fabric nothing.
  if (settings.phy || !is_live) plan.vendor = VendorData::nodes_and_ports;
  if (settings.paths) plan.ports.reach = settings.routing.value_or(Reach::shortest_paths);
  return plan;
}

}  // namespace

Judge::Judge(const Settings& settings, bool is_live, const Output& output)
    : settings_(settings),
      warn_([&output](const std::string& text) { output.warn(text); }),
      known_faults_(load_acknowledgements(settings.acknowledged, warn_)),
      plan_(check_plan(settings, is_live, output)),
      thresholds_(load_thresholds(settings)) {
  for (const std::string& path : settings.expect) {
    if (auto saved = SavedSource(path, warn_).read_expected(plan_, cable_plan_)) expected_ = std::move(saved);
  }
  if (expected_ && !cable_plan_.files.empty())
    throw UsageError("--expect takes one saved fabric or several cable plans, but not both");
}

Judge::Verdict Judge::apply(const Sweep& sweep, const std::optional<Sweep>& baseline,
                            const Recorded* recorded) const {
  if (expected_) require_same_fabric(*expected_, settings_.expect.back(), sweep);
  std::shared_ptr<PlannedCabling> planned;
  if (!cable_plan_.files.empty()) {
    planned = std::make_shared<PlannedCabling>(resolve_plan(cable_plan_, sweep));
    planned->cabling = as_planned(std::move(planned->cabling), plan_);
  }
  const FabricCheck check{sweep,
                          baseline ? &*baseline : nullptr,
                          planned     ? &planned->cabling
                          : expected_ ? &*expected_
                                      : nullptr,
                          thresholds_,
                          settings_.suppressed,
                          settings_.routes,
                          recorded != nullptr,
                          settings_.phy,
                          planned.get()};
  if (check.expected_cabling() == nullptr || check.expected_cabling()->selected.empty())
    require_a_match(sweep);
  FabricFindings findings = apply_rules(check);
  if (recorded != nullptr) {
    add_past(findings,
             select_past(recorded->history.database(), ports_with_a_past(findings), recorded->entry.id),
             {baseline ? baseline->time.value_or(recorded->entry.time) : recorded->entry.time,
              recorded->entry.time});
  }
  acknowledge(findings, check, known_faults_, warn_);
  return {check, std::move(findings), planned};
}

Judge::Verdict Judge::judge(const Sweep& sweep, const std::optional<Sweep>& baseline,
                            const Recorded* recorded) const {
  Verdict verdict = apply(sweep, baseline, recorded);
  verdict.findings = group_by_cause(std::move(verdict.findings));
  add_exposure(verdict.findings, sweep);
  add_cable_details(verdict.findings, sweep);
  return verdict;
}

}  // namespace rdmakit::ibfabricerr
