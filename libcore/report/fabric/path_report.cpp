#include "report/fabric/path_report.hpp"

#include "base/capped_sum.hpp"
#include "base/text.hpp"
#include "format/table_writer.hpp"
#include "model/fabric/naming.hpp"
#include "report/fabric/common.hpp"
#include "report/findings_prose.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

struct HopRow {
  const TracedPath* path = nullptr;
  size_t index = 0;
  const FindingRow* worst = nullptr;  ///< Of its cable.
  PortSample faults;
  PortSample peer_faults;

  PortRef port() const { return path->trace.hops[index]; }
};

/// What a check knows of each cable: its findings, worst first, and its fault counters.
class CableFindings {
 public:
  explicit CableFindings(const FabricVerdict& verdict)
      : facts_(*verdict.facts), worded_(rdmakit::rows_of(verdict.findings, Repeat::remarks)) {
    for (size_t index = 0; index < worded_.size(); ++index) {
      const Finding& finding = verdict.findings[index];
      // What is only info, or only passes the cable by, must not make a hop stand out.
      if (finding.severity == Severity::info && finding.rule->cause != Cause::congestion) continue;
      for (const Place& end : finding.ends) {
        if (end.guid() && end.port()) by_port_.emplace(port_key_of(end), index);
      }
    }
  }

  std::vector<const FindingRow*> at(PortRef hop) const {
    const PortRef port = facts_.cable_end(hop);
    std::vector<const FindingRow*> found;
    const auto [first, last] = by_port_.equal_range({port.node()->guid, port->number});
    for (auto entry = first; entry != last; ++entry) found.push_back(&worded_[entry->second]);
    return found;
  }
  std::vector<HopRow> rows_of(const TracedPath& path) const {
    std::vector<HopRow> rows;
    for (const PortRef hop : path.trace.hops) {
      const auto found = at(hop);
      rows.push_back(
          {&path, rows.size(), found.empty() ? nullptr : found[0], faults_at(hop), faults_at(hop.peer())});
    }
    return rows;
  }

 private:
  PortSample faults_at(PortRef port) const {
    PortSample faults;
    if (!port) return faults;
    const PortRef end = facts_.present(facts_.cable_end(port));
    if (!end || is_ring_link(port)) return faults;
    facts_.delta(end).for_each([&](PortCounter counter, const Change& change) {
      if (is_fault(describe(counter).info.symptom)) faults.set(counter, change.count, !change.exact());
    });
    return faults;
  }

  const Facts& facts_;
  std::vector<FindingRow> worded_;
  std::multimap<PortKey, size_t> by_port_;
};

/// The sum of the fault counters at one end of the hop, and the counters themselves.
FieldTable<HopRow> fault_fields(const std::string& prefix, const std::string& where, std::string heading,
                                PortSample HopRow::*faults) {
  return {
      {.spec = {prefix + "errors", Cell::count, In::columns | In::json,
                "The sum of the fault counters " + where, std::move(heading)},
       .value =
           [faults](const HopRow& row) {
             const PortSample& sample = row.*faults;
             uint64_t sum = 0;
             for (const PortSample::Entry& entry : sample.entries()) sum = capped_sum(sum, entry.value);
             return sample.empty() ? Value() : Value(sum);
           },
       .is_lower_bound =
           [faults](const HopRow& row) {
             const PortSample& sample = row.*faults;
             return std::any_of(sample.entries().begin(), sample.entries().end(),
                                [](const PortSample::Entry& entry) { return entry.saturated; });
           }},
      {.spec = {.name = prefix + "counters", .uses = In::json},
       .json = [faults](JsonWriter& json, const HopRow& row) { write_counters(json, row.*faults); }},
  };
}

FieldTable<HopRow> hop_fields() {
  using Row = const HopRow&;
  const auto port_of = [](Row row) { return row.port(); };
  const FieldTable<HopRow> route{
      {{"from", Cell::elastic, In::columns, "Where the path starts"},
       [](Row row) { return row.path->from->port.node()->name; }},
      {{"to", Cell::elastic, In::columns, "Where it should end"},
       [](Row row) { return row.path->to->port.node()->name; }},
      {{"outcome", Cell::text, In::csv, "arrived, or how the path fails"},
       [](Row row) { return to_string(row.path->trace.outcome); }},
      {{"hop", Cell::number, In::columns, "The hop's place in the path, from 1"},
       [](Row row) { return row.index + 1; }},
      {{"exit", Cell::address, In::request, "The port that a packet leaves by, as name/port or name/label",
        "OUT"},
       [](Row row) { return port_address(row.port().node()->name, row.port()->number, row.port()->label); }},
  };
  const FieldTable<HopRow> verdict{
      {{"severity", Cell::text, In::columns | In::json, "Of the cable's worst finding", "FINDING"},
       [](Row row) {
         return row.worst != nullptr ? Value(to_string(row.worst->finding->severity)) : Value();
       },
       [](Row row) { return row.worst != nullptr ? tone_of(row.worst->finding->severity) : Tone::faint; }},
      {{"rule", Cell::text, In::csv | In::json, "That finding's rule"},
       [](Row row) { return row.worst != nullptr ? Value(row.worst->finding->rule->name) : Value(); }},
  };
  return route +
         fields_of_part<HopRow>(end_fields() + peer_fields() + FieldTable<PortRef>{link_field()}, port_of) +
         fields_of_part<HopRow>(rate_fields(In::csv | In::json),
                                [](Row row) { return link_of(row.port()).rate(); }) +
         fault_fields("", "at the port", "ERR", &HopRow::faults) +
         fault_fields("peer_", "at the far end", "PEER ERR", &HopRow::peer_faults) + verdict;
}

std::string endpoint_text(const Endpoint& endpoint) {
  const NodeRef node = endpoint.port.node();
  return node->is_switch() || node.port_count() == 1 ? node_text(node) : port_text(endpoint.port);
}

std::string failure_of(const TracedPath& path) {
  const Trace& trace = path.trace;
  const std::string stop = node_text(trace.stop);
  switch (trace.outcome) {
    case Outcome::loop:
      return fmt::format("Loop: the last hop leads back to {}.", stop);
    case Outcome::hole:
      return fmt::format("Hole: {} has no route to LID {}.", stop, path.to->lids[0]);
    case Outcome::misdelivered:
      return fmt::format("Hole: {} delivers packets for LID {} to another node.", stop, path.to->lids[0]);
    case Outcome::dead_link:
      return fmt::format("Dead end: {} is not active.", port_text(trace.hops.back()));
    case Outcome::no_lid:
      return fmt::format("No route: no subnet manager has activated {}.",
                         endpoint_text(path.to->lids.empty() ? *path.to : *path.from));
    default:
      return fmt::format("The route could not be followed beyond {}.", stop);
  }
}

void write_path(Page& page, TableWriter& tables, const TracedPath& path, const CableFindings& findings) {
  const std::string lid = path.to->lids.empty() ? "" : fmt::format(" (LID {})", path.to->lids[0]);
  const std::string choice =
      path.alternatives > 1 ? fmt::format(": the static route, one of {}", with_commas(path.alternatives))
                            : "";
  page.paragraph(fmt::format("{} -> {}{}{}", endpoint_text(*path.from), endpoint_text(*path.to), lid, choice),
                 0, Tone::strong);
  auto columns =
      pick_fields(hop_fields(), {{"exit", In::table}, "peer", "link", "errors", "peer_errors", "severity"});
  if (!path.trace.hops.empty())
    tables.write(page, make_table(std::move(columns), findings.rows_of(path)), {});
  if (path.trace.outcome != Outcome::arrived)
    page.paragraph(failure_of(path), 0, path.trace.is_broken() ? Tone::critical : Tone::warning);
  page.end_line();
}

void write_paths(Page& page, const std::vector<TracedPath>& paths, const CableFindings& findings,
                 bool verbose) {
  constexpr size_t most_in_full = 8;
  TableWriter tables;
  std::vector<const FindingRow*> met;
  size_t written = 0;
  size_t troubled_left_out = 0;
  for (const TracedPath& path : paths) {
    bool is_troubled = path.trace.outcome != Outcome::arrived;
    for (const PortRef hop : path.trace.hops) {
      for (const FindingRow* finding : findings.at(hop)) {
        is_troubled = true;
        if (std::count(met.begin(), met.end(), finding) == 0) met.push_back(finding);
      }
    }
    if (verbose || paths.size() <= most_in_full || written < (is_troubled ? most_in_full : 2)) {
      write_path(page, tables, path, findings);
      ++written;
    } else if (is_troubled) {
      ++troubled_left_out;
    }
  }
  std::sort(met.begin(), met.end());
  std::vector<FindingRow> ranked;
  ranked.reserve(met.size());
  for (const FindingRow* finding : met) ranked.push_back(*finding);
  const auto broken =
      std::count_if(paths.begin(), paths.end(), [](const auto& each) { return each.trace.is_broken(); });
  std::string scope = fmt::format("Followed {}{}.", counted(paths.size(), "route"),
                                  broken == 0 ? "" : fmt::format(", of which {} cannot arrive", broken));
  if (written < paths.size()) {
    scope += fmt::format(" -v shows the other {}, of which {} a fault.", paths.size() - written,
                         troubled_left_out == 0 ? "none meets" : fmt::format("{} meet", troubled_left_out));
  }
  if (!ranked.empty()) return write_findings_prose(page, ranked, scope, false);
  page.paragraph(scope + (broken == 0 ? " No cable on them has a finding." : ""));
}

NamedValues endpoint_fields(const Endpoint& endpoint) {
  return fields_of(FabricPlaces().place(endpoint));
}

void write_path_metrics(MetricWriter& metrics, const std::vector<TracedPath>& paths) {
  metrics.family(fmt::format("{}_hops", path_metric_prefix), MetricType::gauge,
                 "The cables that the static route crosses before it arrives or fails.");
  for (const TracedPath& path : paths) {
    Labels labels{{"outcome", to_string(path.trace.outcome)}};
    for (const auto& [prefix, end] : {std::pair("from_", path.from), std::pair("to_", path.to)}) {
      for (const auto& [name, value] : endpoint_fields(*end)) labels.add(prefix + name, value);
    }
    metrics.sample(labels, path.trace.hops.size());
  }
}

}  // namespace

std::vector<ColumnSpec> path_columns() {
  return column_specs(hop_fields());
}

Report path_report(const FabricVerdict& verdict, const std::vector<TracedPath>& paths, bool verbose) {
  const auto by_cable = std::make_shared<const CableFindings>(verdict);
  Report report;
  describe_check(report, verdict.evidence());
  report.is_verdict = true;
  report.failed_check =
      std::any_of(paths.begin(), paths.end(), [](const TracedPath& path) { return path.trace.is_broken(); });
  report.prose = [&paths, by_cable, verbose](Page& page) { write_paths(page, paths, *by_cable, verbose); };
  report.table = [&paths, by_cable] {
    std::vector<HopRow> rows;
    for (const TracedPath& path : paths) std::ranges::copy(by_cable->rows_of(path), std::back_inserter(rows));
    return make_table(hop_fields(), std::move(rows));
  };
  report.json = [&paths, &verdict, by_cable](JsonWriter& json) {
    json.member("judged", verdict.evidence().baseline != nullptr ? "change" : "totals");
    const auto fields = hop_fields();
    json.key("paths").objects(paths, [&](const TracedPath& path) {
      json.key("from").object([&] { json.members(endpoint_fields(*path.from)); });
      json.key("to").object([&] { json.members(endpoint_fields(*path.to)); });
      json.members({{"lid", path.to->lids.empty() ? Value() : path.to->lids[0]},
                    {"alternatives", path.alternatives},
                    {"outcome", to_string(path.trace.outcome)}});
      write_objects(json.key("hops"), fields, by_cable->rows_of(path));
    });
  };
  report.metrics = [&paths](MetricWriter& metrics) { write_path_metrics(metrics, paths); };
  return report;
}

}  // namespace rdmakit
