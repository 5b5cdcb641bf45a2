#include "report/fabric/check_report.hpp"

#include <algorithm>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/fabric/links.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/wording.hpp"
#include "report/findings.hpp"

namespace rdmakit {

namespace {

bool has_error_counters(const PortSample& sample) {
  return std::any_of(sample.entries().begin(), sample.entries().end(), [](const PortSample::Entry& entry) {
    return entry.known && describe(entry.key).info.symptom != Symptom::none;
  });
}

}  // namespace

Report fabric_check_report(const FabricCheck& check, const FabricFindings& findings, bool verbose) {
  const Sweep& sweep = check.sweep;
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
  Report report = findings_report(word_findings(sweep, findings),
                                  {scope,
                                   std::string(fabric_check_prefix),
                                   {{"judged", check.baseline != nullptr ? "change" : "totals"},
                                    {"seconds", seconds},
                                    {"cables_checked", cables},
                                    {"ports_checked", read}},
                                   verbose});
  describe_source(report, sweep);
  return report;
}

Report troubled_hosts_report(const Sweep& sweep, FabricFindings findings) {
  Report report;
  describe_source(report, sweep);
  report.failed_check = std::any_of(findings.begin(), findings.end(),
                                    [](const auto& f) { return f.severity > Severity::info; });
  // What a lossy sweep left unread is not known to be at fault, and must not be drained for it.
  std::erase_if(findings,
                [](const FabricFinding& finding) { return finding.is(FabricRule::lossy_management); });
  report.prose = [hosts = troubled_hosts(word_findings(sweep, findings))](Page& page) {
    if (!hosts.empty()) page.write(hosts).end_line();
  };
  return report;
}

}  // namespace rdmakit
