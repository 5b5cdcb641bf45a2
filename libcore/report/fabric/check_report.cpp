#include "report/fabric/check_report.hpp"

#include <algorithm>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/fabric/links.hpp"
#include "report/fabric/common.hpp"
#include "report/findings.hpp"

namespace rdmakit {

namespace {

bool has_error_counters(const PortSample& sample) {
  return std::any_of(sample.entries().begin(), sample.entries().end(), [](const PortSample::Entry& entry) {
    return entry.known && describe(entry.key).info.symptom != Symptom::none;
  });
}

}  // namespace

Report fabric_check_report(const FabricCheck& check, const std::vector<Finding>& findings) {
  const Sweep& sweep = check.fabric;
  const auto links = listed_links(sweep);
  const auto cables = static_cast<uint64_t>(
      std::count_if(links.begin(), links.end(), [](const Link& l) { return static_cast<bool>(l.far); }));
  uint64_t read = 0;
  for (const PortRef port : sweep.topology->ports()) {
    if (sweep.selected.contains(port) && has_error_counters(sweep.sample(port))) ++read;
  }
  const auto seconds = check.baseline != nullptr
                           ? seconds_between(check.baseline->counter_time(), sweep.counter_time())
                           : std::nullopt;

  std::string scope =
      fmt::format("Checked {} and the error counters of {}", counted(cables, "cable"), counted(read, "port"));
  if (read == 0) {
    scope += ": none were read or saved.";
  } else if (check.baseline == nullptr) {
    const bool is_live = sweep.time && !sweep.host;
    scope += fmt::format(". These are totals, and their age is unknown: {} judges only what changes.",
                         is_live ? "-i 10" : "--since");
  } else {
    scope += seconds ? fmt::format(", for changes in {}.", human_duration(Seconds(*seconds)))
                     : ", for changes since the baseline.";
  }
  Report report = findings_report(findings, {scope,
                                             std::string(fabric_check_prefix),
                                             {{"judged", check.baseline != nullptr ? "change" : "totals"},
                                              {"seconds", seconds},
                                              {"cables_checked", cables},
                                              {"ports_checked", read}}});
  describe_source(report, sweep);
  return report;
}

}  // namespace rdmakit
