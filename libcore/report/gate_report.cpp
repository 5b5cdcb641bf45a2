#include "report/gate_report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "check/engine.hpp"

namespace rdmakit {
namespace {

/// "mlx5_1/1 bit_errors". sinfo shows only 20 characters of a reason.
std::string gate_label(const FindingRow& row) {
  return fmt::format("{}{}{}", row.where, row.where.empty() ? "" : " ", row->rule->name);
}

/// A reason stands for hours, and its evidence speaks of the last minute.
std::string dated_evidence(const FindingRow& row) {
  if (row->part == nullptr || row->rule->closing == Closing::when_right) return row.evidence;
  return fmt::format("{} Last seen {}.", row.evidence, to_local_text(row->part->last_seen));
}

std::string gate_line(const FindingRows& rows) {
  std::vector<std::string> reasons;
  std::vector<std::string> others;
  for (const FindingRow& row : rows) {
    const bool is_proving = row->part != nullptr && row->part->status == FaultStatus::proving;
    if (drains_host(*row.finding)) {
      reasons.push_back(gate_label(row) + (reasons.empty() ? ": " + dated_evidence(row) : ""));
    } else if (!row->is_harmless() || is_proving) {
      others.push_back(gate_label(row) + (is_proving          ? " (proving)"
                                          : row->acknowledged ? " (acknowledged)"
                                                              : ""));
    }
  }
  if (reasons.empty())
    return others.empty() ? "Fit for a job." : fmt::format("Fit for a job, despite {}.", join(others, ", "));
  constexpr ptrdiff_t most_named = 4;
  const std::vector<std::string> more(reasons.begin() + 1,
                                      reasons.begin() + std::min(std::ssize(reasons), most_named));
  return more.empty() ? reasons[0]
                      : fmt::format("{} Also {}{}.", reasons[0], join(more, ", "),
                                    std::ssize(reasons) > most_named ? " and more" : "");
}

}  // namespace

FieldTable<const FindingRow*> gate_fields() {
  return {{{"drains", Cell::text, In::columns | In::json, "Whether it keeps jobs off this host"},
           [](const FindingRow* row) { return drains_host(*row->finding); }}};
}

Report as_gate(Report check, const Findings& findings, bool has_devices) {
  const bool drains = std::ranges::any_of(findings, drains_host);
  check.failed_check = drains;
  check.passes_if_incomplete = true;
  check.is_verdict = false;
  check.prose = [&findings, has_devices](Page& page) {
    page.write(has_devices || !findings.empty()
                   ? gate_line(rows_of(findings, Repeat::nothing))
                   : "Found no RDMA device, so nothing was checked. --expect-ports would require some.")
        .end_line();
  };
  check.json = [drains, rest = check.json](JsonWriter& json) {
    json.member("fit", !drains);
    rest(json);
  };
  check.metrics = [drains, rest = check.metrics](MetricWriter& metrics) {
    metrics.gauge("rdma_gate_fit", "1 if this host should take a job.", !drains);
    rest(metrics);
  };
  return check;
}

}  // namespace rdmakit
