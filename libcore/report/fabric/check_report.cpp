#include "report/fabric/check_report.hpp"

#include <algorithm>

#include "analysis/fabric/counter_rises.hpp"
#include "analysis/fabric/naming.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "report/fabric/common.hpp"
#include "report/findings.hpp"

namespace rdmakit {

Report fabric_check_report(const FabricCheck& check, const std::vector<Finding>& findings) {
  const auto links = listed_links(check.fabric);
  const auto cables = static_cast<uint64_t>(
      std::count_if(links.begin(), links.end(), [](const Link& l) { return l.far != nullptr; }));
  const auto& ports = check.fabric.ports();
  const auto read =
      static_cast<uint64_t>(std::count_if(ports.begin(), ports.end(), [](const FabricPort& port) {
        return port.selected && !port.counters.empty();
      }));
  const auto seconds = check.baseline != nullptr
                           ? seconds_between(check.baseline->last.time, check.fabric.time)
                           : std::nullopt;

  std::string scope =
      fmt::format("Checked {} and the counters of {}", counted(cables, "cable"), counted(read, "port"));
  if (check.baseline == nullptr) {
    scope += ". These are totals, and their age is unknown: -i 10 judges only what changes.";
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
  describe_source(report, check.fabric);
  return report;
}

}  // namespace rdmakit
