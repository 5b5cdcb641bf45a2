#include "report/fabric/check_report.hpp"

#include <algorithm>
#include <set>

#include "analysis/plan/planned_cabling.hpp"
#include "analysis/routes/all_routes.hpp"
#include "base/hostlist.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "check/engine.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/physical.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/drawing.hpp"
#include "report/findings.hpp"
#include "rules/fabric/observer.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {

namespace {

bool has_error_counters(const PortSample& sample) {
  return std::any_of(sample.entries().begin(), sample.entries().end(), [](const PortSample::Entry& entry) {
    return entry.known && describe(entry.key).info.symptom != Symptom::none;
  });
}

/// What was done about the inside of the fabric, as sentences that start with a space.
std::string reach_sentences(const Sweep& sweep, std::optional<uint64_t> pairs) {
  uint64_t selected = 0;
  uint64_t left_out = 0;
  for (const PortRef port : sweep.topology->ports()) {
    if (!port.peer() || port.peer() < port || !port.node()->is_switch() || !port.peer().node()->is_switch())
      continue;
    ++(sweep.selected.contains_any({port, port.peer()}) ? selected : left_out);
  }
  std::string text;
  if (sweep.reach != Reach::own_cables && sweep.job.size() < 2) {
    text = " The selection has no two adapters, and so no paths.";
  } else if (sweep.reach != Reach::own_cables) {
    text = fmt::format(" The {} between these {} use {} between switches.",
                       sweep.reach == Reach::static_routes ? "static routes" : "shortest paths",
                       counted(sweep.job.size(), "adapter"), counted(selected, "cable"));
  } else if (left_out > 0) {
    text = fmt::format(" {} links between switches were not checked; --paths adds those that a job uses.",
                       selected == 0 ? "The" : "The other");
  }
  if (pairs > 0U) text += fmt::format(" Followed the routes of {} of adapters.", counted(*pairs, "pair"));
  return text;
}

std::string manager_sentence(const Sweep& sweep) {
  const SubnetManagers masters = masters_among(sweep.managers);
  if (masters.size() != 1) return "";
  const auto standbys =
      std::count_if(sweep.managers->begin(), sweep.managers->end(),
                    [](const SubnetManager& each) { return each.state == ManagerState::standby; });
  return fmt::format(" The subnet manager is on {}, with {} on standby.", manager_text(masters[0]),
                     standbys == 0 ? "none" : std::to_string(standbys));
}

/// Of the selected ports that have a cable.
struct PhysicalCoverage {
  uint64_t ports = 0;
  uint64_t with_errors = 0;
  uint64_t with_module = 0;
  uint64_t with_either = 0;

  explicit PhysicalCoverage(const Sweep& sweep) {
    for (const PortRef port : sweep.topology->ports()) {
      if (!sweep.selected.contains(port) || port->link_is_down() || !takes_a_cable(port)) continue;
      const PortReadings& readings = readings_of(sweep, port);
      ++ports;
      if (readings.errors) ++with_errors;
      if (readings.module) ++with_module;
      if (readings.errors || readings.module) ++with_either;
    }
  }
  std::string sentence() const {
    if (with_either == 0) return " No port reported its physical layer.";
    return fmt::format(" Of {} with a link, {} gave bit error rates and {} a module.", counted(ports, "port"),
                       with_commas(with_errors), with_commas(with_module));
  }
};

Value routing_name(Reach reach) {
  if (reach == Reach::own_cables) return {};
  return reach == Reach::static_routes ? "static" : "adaptive";
}

FieldTable<const FindingRow*> fabric_finding_fields(bool has_job, bool has_memory) {
  using Row = const FindingRow*;
  const FieldTable<Row> own{
      {{"exposure", Cell::percent, shown_if(has_job),
        "With --paths: the share of the job's routes that cross it"},
       [](Row f) { return f->finding->exposure; }},
      since_field(has_memory),
      {{"trend", Cell::text, shown_if(has_memory), "With --history: worse, steady or better"},
       [](Row f) { return f->finding->trend ? Value(to_string(*f->finding->trend)) : Value(); }},
  };
  return own + fault_reference_fields(has_memory);
}

/// Another rule may report these, so they need no alert of their own.
bool is_a_finding(const Gap& gap) {
  using enum GapKind;
  constexpr std::array kinds{silent_neighbor, node_query, counter_query, not_configured, duplicate_guid,
                             duplicate_lid,   stale_lid,  changed,       link_lost,      not_found};
  return gap.elsewhere || std::ranges::count(kinds, gap.kind) > 0;
}

}  // namespace

std::vector<ColumnSpec> fabric_finding_columns() {
  std::vector<ColumnSpec> columns = finding_columns();
  std::ranges::copy(column_specs(fabric_finding_fields(false, false)), std::back_inserter(columns));
  return columns;
}

Report fabric_check_report(const FabricVerdict& verdict, bool verbose, std::string_view prefix) {
  const FabricEvidence& evidence = verdict.evidence();
  const Sweep& sweep = evidence.sweep;
  const std::vector<Link>& links = verdict.facts->links;
  const auto cables = static_cast<uint64_t>(
      std::count_if(links.begin(), links.end(), [](const Link& l) { return static_cast<bool>(l.far); }));
  uint64_t read = 0;
  for (const PortRef port : sweep.topology->ports()) {
    if (sweep.selected.contains(port) && has_error_counters(sweep.sample(port))) ++read;
  }
  const auto seconds = evidence.baseline != nullptr
                           ? seconds_between(evidence.baseline->counter_time(), sweep.counter_time())
                           : std::nullopt;

  std::string scope =
      fmt::format("Checked {} and the error counters of {}", counted(cables, "cable"), counted(read, "port"));
  if (read == 0) {
    scope += ": none were read or saved.";
  } else if (evidence.baseline == nullptr) {
    const bool is_live = sweep.time && !sweep.host;
    scope += evidence.past
                 ? ". These are totals, since the history has no earlier sweep."
                 : fmt::format(". These are totals, and their age is unknown: {} judges only what changes.",
                               is_live ? "-i 10" : "--since");
  } else {
    scope += seconds ? fmt::format(", for changes in {}.", human_duration(Seconds(*seconds)))
                     : ", for changes since the baseline.";
  }
  if (evidence.past && sweep.host) scope += fmt::format(" The sweep is from {}.", to_local_text(*sweep.time));
  if (!evidence.found_history.empty())
    scope += fmt::format(" The baseline and the open faults are from {}; --totals leaves it out.",
                         evidence.found_history);
  std::optional<uint64_t> physical;
  if (sweep.physical || evidence.wants_physical) {
    const PhysicalCoverage coverage(sweep);
    physical = coverage.with_either;
    if (coverage.with_either > 0 || evidence.wants_physical) scope += coverage.sentence();
  }
  const auto pairs = sweep.tables ? std::optional(count_followed_pairs(sweep)) : std::nullopt;
  scope += reach_sentences(sweep, pairs) + (verbose ? manager_sentence(sweep) : "");
  const FindingsContext context{
      scope,
      std::string(prefix),
      {{"judged", evidence.baseline != nullptr ? "change" : "totals"},
       {"seconds", seconds},
       {"cables_checked", cables},
       {"ports_checked", read},
       {"paths", routing_name(sweep.reach)},
       {"pairs_checked", pairs},
       {"phy_ports_checked", physical},
       {"history", known_text(evidence.found_history)}},
      verbose,
      {},
      fabric_finding_fields(sweep.reach != Reach::own_cables, evidence.past || verdict.book != nullptr),
      verdict.book != nullptr ? std::optional(verdict.scope.faults_of(*verdict.book)) : std::nullopt};
  Report report = findings_report(verdict.findings, context);
  report.json = [&sweep, findings = std::move(report.json)](JsonWriter& json) {
    write_managers(json, sweep);
    findings(json);
  };
  const bool is_watching = std::ranges::all_of(sweep.gaps, is_a_finding) && evidence.problems.empty() &&
                           (!evidence.plan || evidence.plan->problems.empty());
  report.metrics = [is_watching, name = std::string(prefix),
                    findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.gauge(name + "_watch_ok", "1 unless the run missed something for which there is no finding.",
                  is_watching);
  };
  report.dot = [&verdict](Sink& sink) { write_drawing(sink, *verdict.facts, verdict.findings); };
  describe_check(report, evidence);
  return report;
}

Report troubled_hosts_report(const FabricVerdict& verdict) {
  Report report;
  describe_check(report, verdict.evidence());
  report.failed_check = needs_attention(verdict.findings);
  // Across a span, counters may show what has long been repaired.
  Places places = places_to_drain(verdict.findings, verdict.scope.span.has_value());
  std::vector<std::string> names;
  std::set<Place::Key> nameless;
  for (const Place& place : places) {
    if (place.is_switch() || !concerns_selection(place, *verdict.facts)) continue;
    if (!place.host().empty()) {
      names.push_back(place.host());
    } else if (nameless.insert(place.key()).second) {
      report.notes.push_back(fmt::format("{} has a fault, and is not listed since that is no host's name",
                                         place.whole().text()));
    }
  }
  report.prose = [hosts = fold_hostlist(std::move(names))](Page& page) {
    if (!hosts.empty()) page.write(hosts).end_line();
  };
  return report;
}

}  // namespace rdmakit
