#include "report/fabric/check_report.hpp"

#include <algorithm>

#include "analysis/fabric/naming.hpp"
#include "analysis/grading.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "report/fabric/common.hpp"
#include "report/findings.hpp"

namespace rdmakit {

namespace {

bool has_error_counters(const FabricPort& port) {
  const auto counters = port_counters();
  return port.selected && std::any_of(counters.begin(), counters.end(), [&](const PortCounterInfo& counter) {
           return counter.info.symptom != Symptom::none && port.counters[counter.id];
         });
}

}  // namespace

Report fabric_check_report(const FabricCheck& check, const std::vector<Finding>& findings) {
  const Fabric& fabric = check.fabric;
  const auto links = listed_links(fabric);
  const auto cables = static_cast<uint64_t>(
      std::count_if(links.begin(), links.end(), [](const Link& l) { return l.far != nullptr; }));
  const auto read =
      static_cast<uint64_t>(std::count_if(fabric.ports().begin(), fabric.ports().end(), has_error_counters));
  const auto seconds =
      check.baseline != nullptr ? seconds_between(check.baseline->last.time, fabric.time) : std::nullopt;

  std::string scope =
      fmt::format("Checked {} and the error counters of {}", counted(cables, "cable"), counted(read, "port"));
  if (read == 0) {
    scope += ": none were read or saved.";
  } else if (check.baseline == nullptr) {
    const bool is_live = fabric.time && !fabric.host;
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
  describe_source(report, fabric);
  return report;
}

}  // namespace rdmakit
