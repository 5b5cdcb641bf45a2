#include "cli/fabric/sources.hpp"
#include "ibfabricerr/judge.hpp"
#include "ibfabricerr/past.hpp"
#include "report/fabric/jobs_report.hpp"
#include "report/fabric/topology_report.hpp"

namespace rdmakit::ibfabricerr {

void topology(const Settings& settings, Output& output) {
  const Sweep sweep = read_one_sweep(settings, plan_for(settings.fabric, Data::cabling, output), output);
  require_a_match(sweep);
  output.publish(topology_report(sweep, output.options().table.verbose));
}

void recable(const Settings& settings, Output& output) {
  if (settings.expect.empty())
    throw UsageError("recable needs --expect, with a cable plan or a saved fabric");
  const Judge judge(settings, settings.from_file.empty() && settings.history.empty(), output);
  // Directed routes alone need no subnet manager.
  const Sweep sweep =
      read_one_sweep(settings, {Data::cabling, judge.plan().ports, judge.plan().names}, output);
  const Judge::Verdict verdict = judge.apply(sweep, std::nullopt);
  output.publish(jobs_report(verdict.check, verdict.findings));
}

}  // namespace rdmakit::ibfabricerr
