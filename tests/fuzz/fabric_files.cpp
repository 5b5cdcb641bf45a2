// Every file and text that ibfabricerr reads. What parses goes on through the analysis and the reports.
#include <cstdlib>

#include "analysis/counters/totals.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "source/mad/topology_cache.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/source.hpp"
#include "store/fabric/snapshot.hpp"
#include "store/fabric/state.hpp"

using namespace rdmakit;

namespace {

template <class Parse>
void unless_refused(const Parse& parse) {
  try {
    parse();
  } catch (const UsageError&) {
    return;
  }
}

std::string render(const Report& report) {
  Sink sink;
  Page page(sink, {});
  if (report.prose) report.prose(page);
  MetricWriter metrics(sink, MetricDialect::prometheus);
  report.metrics(metrics);
  Sink json;
  write_json(json, report);
  return json.contents();
}

void judge(Sweep fabric, const FabricState* baseline) {
  const FabricEvidence check{fabric, baseline != nullptr ? &baseline->last : nullptr};
  render(fabric_check_report(check_fabric(check)));
  render(links_report(fabric));
  render(phy_report(fabric));
  Report report = sweep_report(fabric, {});
  report.json = [&](JsonWriter& json) { write_snapshot(json, fabric); };
  try {
    parse_snapshot({"snapshot", render(report)});
  } catch (const UsageError&) {
    std::abort();  // Every snapshot that we write must open.
  }
  if (baseline != nullptr) apply_totals(fabric, advance_state(*baseline, fabric));
}

}  // namespace

/// A form feed parts a sweep from its baseline.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(data, data + size);
  const size_t parting = bytes.find('\f');
  const InputFile first{"first", bytes.substr(0, parting)};
  const InputFile second{"second", parting == std::string::npos ? "" : bytes.substr(parting + 1)};

  const Warn quiet = [](const std::string&) {};
  std::optional<FabricState> baseline;
  unless_refused([&] { baseline = {parse_saved_fabric(second, quiet)}; });
  unless_refused([&] { baseline = parse_fabric_state(second).state; });
  unless_refused([&] {
    ReadPlan plan;
    if (size % 4 == 0) plan.ports.names = {"leaf", "a/1"};
    judge(as_planned(parse_saved_fabric(first, quiet), plan), baseline ? &*baseline : nullptr);
  });
  unless_refused([&] { judge(as_planned(parse_topology_cache({"cache", bytes}), {}), nullptr); });
  return 0;
}
