#include "report/finding_metrics.hpp"

#include <algorithm>
#include <set>

namespace rdmakit {
namespace {

Labels series_labels(Severity severity, std::string_view kind, std::string_view rule, const Places& ends) {
  Labels labels{{"severity", to_string(severity)}, {"kind", kind}, {"rule", rule}};
  for (size_t i = 0; i < std::min<size_t>(ends.size(), 2); ++i) {
    for (const auto& [name, value] : fields_of(ends[i])) labels.add(i == 0 ? name : "peer_" + name, value);
  }
  if (ends.size() == 2 && !ends[1].host().empty() && !ends[1].names().name_is_shared)
    labels.add("peer_host", ends[1].host());
  return ends.empty() ? labels : labels.with("subnet", text_or_absent(ends[0].subnet()));
}

class SeriesWriter {
 public:
  SeriesWriter(MetricWriter& metrics, const std::string& prefix) : metrics_(metrics) {
    metrics.family(prefix + "_finding", MetricType::gauge,
                   "1 for each finding; the labels say what and where.");
  }

  void write(const Fault& fault) {
    if (fault.status != FaultStatus::open) return;
    const bool needs_attention = fault.needs_attention();
    bool has_leader = false;
    for (const FaultPart& part : fault.parts) {
      if (part.status != FaultStatus::open && &part != &fault.lead()) continue;
      const bool counts = needs_attention && !part.acknowledged;
      Labels labels = series_labels(counts ? part.severity : Severity::info, part.kind, part.rule, part.ends);
      labels.add("fault", fault.id).add("since", to_rfc3339(fault.opened));
      const bool leads = !has_leader && counts == needs_attention;
      has_leader = has_leader || leads;
      metrics_.sample(leads ? labels : labels.with("secondary", true), 1);
    }
  }

  void write(const Finding& finding) {
    // Grouping is for people. Only the background stays a summary, since it would take many series.
    if (finding.is_group && !finding.is_harmless() && !finding.rule->group_is_one_fault) {
      for (const Finding& part : finding.parts) write(part);
      return;
    }
    if (finding.fault != nullptr && finding.fault->status == FaultStatus::open) return;
    const Severity severity = finding.fault != nullptr ? Severity::info : finding.severity;
    const Labels labels =
        series_labels(severity, to_string(finding.rule->kind), finding.rule->name, finding.ends);
    if (!written_.insert(labels.text()).second) return;
    // An alert rule that leaves these out fires once for each place.
    const bool leads = finding.ends.empty() || places_.insert(heading_of(finding.ends)).second;
    metrics_.sample(leads ? labels : labels.with("secondary", true), 1);
  }

 private:
  MetricWriter& metrics_;
  std::set<std::string> written_;  ///< The textfile collector drops a series that appears twice.
  std::set<std::string> places_;
};

}  // namespace

void write_finding_metrics(MetricWriter& metrics, const FindingRows& findings,
                           const std::vector<const Fault*>& faults, const std::string& prefix) {
  SeriesWriter series(metrics, prefix);
  for (const Fault* fault : faults) series.write(*fault);
  for (const FindingRow& row : findings) series.write(*row.finding);
  metrics.family(prefix + "_findings", MetricType::gauge, "Findings of each severity.");
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::info}) {
    metrics.sample({{"severity", to_string(severity)}},
                   static_cast<uint64_t>(std::ranges::count(
                       findings, severity, [](const FindingRow& row) { return row->severity; })));
  }
}

std::function<void(MetricWriter&)> lasting_metrics(Faults faults, std::string_view prefix) {
  std::erase_if(faults, [](const Fault& fault) { return fault.status != FaultStatus::open; });
  return [open = std::move(faults), name = std::string(prefix)](MetricWriter& metrics) {
    if (open.empty()) return;
    SeriesWriter series(metrics, name);
    for (const Fault& fault : open) series.write(fault);
  };
}

}  // namespace rdmakit
