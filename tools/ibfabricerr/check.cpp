#include "analysis/fabric/looking_back.hpp"
#include "ibfabricerr/inputs.hpp"
#include "ibfabricerr/judge.hpp"
#include "ibfabricerr/past.hpp"
#include "ibfabricerr/sweeps.hpp"
#include "report/fabric/check_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

void publish_verdict(const Judge::Verdict& verdict, const Settings& settings, Output& output) {
  output.publish(settings.print_hosts
                     ? troubled_hosts_report(verdict.check, verdict.findings)
                     : fabric_check_report(verdict.check, verdict.findings, output.options().table.verbose));
}

void check_history(const Judge& judge, const Settings& settings, Output& output) {
  History history(settings.history, Database::Access::read);
  const History::Entry entry = chosen_sweep(history, settings);
  const auto start =
      settings.since.empty() ? history.before(entry) : baseline_sweep(history, entry, settings, output);
  const FabricState before = start ? history.state_after(*start) : FabricState();
  Sweep sweep = history.sweep_of(entry);
  if (start && start->id + 1 < entry.id) restore_cleared(sweep, before, history.state_after(entry));
  sweep = as_planned(std::move(sweep), judge.plan());
  const auto baseline = start ? std::optional(as_planned(before.last, judge.plan())) : std::nullopt;
  const Judge::Recorded recorded{history, entry};
  publish_verdict(judge.judge(sweep, baseline, &recorded), settings, output);
}

}  // namespace

void check(const Settings& settings, Output& output) {
  require_one_baseline(settings);
  require_one_source(settings);
  if (settings.print_hosts && output.options().format != Format::table)
    throw UsageError("--print-hosts has its own format; leave out --format and --json");
  const Judge judge(settings, settings.from_file.empty() && settings.history.empty(), output);
  if (!settings.history.empty()) return check_history(judge, settings, output);

  std::optional<KeptState> state;
  if (!settings.state_file.empty()) state.emplace(settings, output);
  auto [baseline, sweep] = read_sweeps(settings, judge.plan(), output);
  const FabricState next = state ? state->advanced_by(sweep) : FabricState();
  if (state && state->last() != nullptr) baseline = as_planned(*state->last(), judge.plan());
  publish_verdict(judge.judge(sweep, baseline), settings, output);
  // Findings are out before the state forgets them, so a crash repeats them rather than losing them.
  output.finish();
  if (state) state->save(next);
}

}  // namespace rdmakit::ibfabricerr
