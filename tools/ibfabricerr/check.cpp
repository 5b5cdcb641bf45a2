#include "analysis/fabric/acknowledge.hpp"
#include "analysis/fabric/comparable.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/inputs.hpp"
#include "ibfabricerr/sweeps.hpp"
#include "report/fabric/check_report.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

Plan check_plan(const Settings& settings, const Output& output) {
  if (settings.routing && !settings.paths) throw UsageError("--routing needs --paths");
  if (settings.paths && !settings.fabric.ports.names_nodes())
    throw UsageError("--paths needs the job's hosts, as in --nodes gpu[001-064]");
  if (!settings.from_file.empty() && (settings.routes || settings.routing == Reach::static_routes)) {
    throw UsageError("{} needs a live fabric, since no saved file holds the forwarding tables",
                     settings.routes ? "--routes" : "--routing static");
  }
  Plan plan = counter_plan(settings, output);
  plan.managers = true;
  plan.all_routes = settings.routes;
  if (settings.paths) plan.ports.reach = settings.routing.value_or(Reach::shortest_paths);
  return plan;
}

}  // namespace

void check(const Settings& settings, Output& output) {
  require_one_baseline(settings);
  if (settings.print_hosts && output.options().format != Format::table)
    throw UsageError("--print-hosts has its own format; leave out --format and --json");
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  const auto known_faults = load_acknowledgements(settings.acknowledged, warn);
  const Plan plan = check_plan(settings, output);
  const Thresholds thresholds = load_thresholds(settings);
  std::optional<Sweep> expected;
  if (!settings.expect.empty()) expected = open_source(settings.expect, settings.fabric, output)->read(plan);
  std::optional<KeptState> state;
  if (!settings.state_file.empty()) state.emplace(settings, output);
  auto [baseline, sweep] = read_sweeps(settings, plan, output);
  if (expected) require_same_fabric(*expected, settings.expect, sweep);

  const FabricState next = state ? state->advanced_by(sweep) : FabricState();
  if (state && state->last() != nullptr) baseline = as_planned(*state->last(), plan);

  const FabricCheck check{sweep,
                          baseline ? &*baseline : nullptr,
                          expected ? &*expected : nullptr,
                          thresholds,
                          settings.suppressed,
                          settings.routes};
  if (check.expected_cabling() == nullptr || check.expected_cabling()->selected.empty())
    require_a_match(sweep);
  FabricFindings findings = apply_rules(check);
  acknowledge(findings, check, known_faults, warn);
  findings = group_by_cause(std::move(findings));
  add_exposure(findings, sweep);
  output.publish(settings.print_hosts ? troubled_hosts_report(sweep, findings)
                                      : fabric_check_report(check, findings, output.options().table.verbose));
  // Findings are out before the state forgets them, so a crash repeats them rather than losing them.
  output.finish();
  if (state) state->save(next);
}

}  // namespace rdmakit::ibfabricerr
