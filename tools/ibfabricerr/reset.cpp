#include <unistd.h>

#include "analysis/counters/reset_scope.hpp"
#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/options.hpp"
#include "model/fabric/subnets.hpp"
#include "report/fabric/reset_report.hpp"

namespace rdmakit::ibfabricerr {

ClearPermit permit_clearing() {
  return ClearPermit();
}

namespace {

struct ResetSettings {
  FabricOptions fabric;
  CounterOptions counters;
  ResetScope scope;
  bool all = false;
  bool yes = false;
  bool dry_run = false;
};

void require_one_subnet(const Sweep& sweep) {
  std::vector<std::string> subnets = subnets_of(*sweep.topology);
  if (subnets.size() > 1)
    throw UsageError("this host is on the subnets of {}; name one with -C", join(subnets, " and "));
  for (const Gap& gap : sweep.gaps) {
    if (gap.kind == GapKind::subnet_unread)
      throw UsageError("{} may lead to another subnet; name the one to reset with -C", gap.name);
  }
}

void reset(const ResetSettings& settings, Output& output) {
  const bool selects = !settings.fabric.ports.everything();
  if (!selects && !settings.all && !settings.scope.saturated_only) {
    throw UsageError("say what to reset: --nodes, -G, --switch, --ca, --router, --saturated or --all");
  }
  if (selects && settings.all) throw UsageError("give either --all or a selection");
  if (!settings.yes && !settings.dry_run) {
    throw UsageError(
        "this clears counters that other monitors read too; add --yes, or --dry-run to see what it would "
        "clear");
  }
  const ReadPlan plan = plan_for(settings.fabric, settings.counters.data(), output);
  const auto live = open_live_subnets(settings.fabric, output);
  Sweep sweep = read_with_progress(*live, plan);
  require_one_subnet(sweep);
  require_a_match(sweep);
  suppress_counters(sweep, settings.counters.suppressed);
  const ResetPlan targets = plan_reset(sweep, settings.scope);
  const Selection failed =
      settings.dry_run ? Selection() : live->only_source().clear(permit_clearing(), sweep, targets);
  const Report report = reset_report(sweep, targets, failed, settings.dry_run);
  try {
    output.publish(report);
    output.finish();
  } catch (const Failure&) {
    // These values exist nowhere else any more.
    Sink standard_error(STDERR_FILENO, "standard error");
    write_csv(standard_error, report.table(), {});
    standard_error.flush();
    throw;
  }
}

}  // namespace

Command reset_command() {
  const auto settings = std::make_shared<ResetSettings>();
  const Options own{
      flag_option("--all", "Every port of the fabric", settings->all),
      flag_option("--saturated", "Only counters that have stuck at their largest value",
                  settings->scope.saturated_only),
      flag_option("--errors-only", "Keep the counters of traffic and transmit wait",
                  settings->scope.errors_only),
      flag_option("--dry-run", "Print what would be cleared, and clear nothing", settings->dry_run),
      flag_option("--yes", "Go ahead and clear", settings->yes),
  };
  return {"reset",
          "Clear counters, and print what they held",
          own + settings->counters.options() + settings->fabric.options(),
          "ibfabric_reset",
          reset_columns,
          [settings](Output& output) { reset(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
