// A cable plan, held against a small fabric. A form feed parts it from a saved fabric to use instead.
#include "analysis/plan/planned_cabling.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/recable_report.hpp"
#include "report/fabric/topology_report.hpp"
#include "source/input/cable_plan_csv.hpp"
#include "source/saved/saved_fabric.hpp"
#include "unit/support/hand_built.hpp"

using namespace rdmakit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const std::string bytes(data, data + size);
  const size_t parting = bytes.find('\f');
  const Warn quiet = [](const std::string&) {};
  const Sweep sweep = parting == std::string::npos
                          ? testing::leaf_with_hosts(4).finish()
                          : parse_saved_fabric({"fabric", bytes.substr(parting + 1)}, quiet);
  Sink sink;
  Page page(sink, {});
  const Report topology = topology_report(sweep, false);
  topology.prose(page);
  topology.slurm(sink);

  CablePlan plan;
  read_cable_plan({"plan", bytes.substr(0, parting)}, plan, quiet);
  const auto planned = std::make_shared<const PlannedCabling>(resolve_plan(plan, sweep));
  const FabricEvidence evidence{.sweep = sweep, .expected = &planned->cabling, .plan = planned};
  recable_report(find_fabric_faults(evidence)).prose(page);
  const FabricVerdict checked = check_fabric(evidence);
  const Report verdict = fabric_check_report(checked);
  write_json(sink, verdict);
  verdict.dot(sink);
  return 0;
} catch (const UsageError&) {
  return 0;
}
