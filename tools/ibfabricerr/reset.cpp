#include <unistd.h>

#include "cli/fabric/sources.hpp"
#include "ibfabricerr/inputs.hpp"
#include "report/fabric/reset_report.hpp"

namespace rdmakit::ibfabricerr {

ClearPermit permit_clearing() {
  return ClearPermit();
}

void reset(const Settings& settings, Output& output) {
  const bool selects = !settings.fabric.ports.everything();
  if (!selects && !settings.all && !settings.reset_scope.saturated_only) {
    throw UsageError("say what to reset: --nodes, -G, --switch, --ca, --router, --saturated or --all");
  }
  if (selects && settings.all) throw UsageError("give either --all or a selection");
  if (!settings.yes && !settings.dry_run) {
    throw UsageError(
        "this clears counters that other monitors read too; add --yes, or --dry-run to see what it would "
        "clear");
  }
  const Plan plan = counter_plan(settings, output);
  const auto live = open_live_source(settings.fabric, output);
  Sweep sweep = read_with_progress(*live, plan);
  require_a_match(sweep);
  suppress_counters(sweep, settings.suppressed);
  const ResetPlan targets = plan_reset(sweep, settings.reset_scope);
  const Selection failed = settings.dry_run ? Selection() : live->clear(permit_clearing(), sweep, targets);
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

}  // namespace rdmakit::ibfabricerr
