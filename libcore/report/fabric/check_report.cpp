#include "report/fabric/check_report.hpp"

#include <algorithm>
#include <set>

#include "analysis/plan/planned_cabling.hpp"
#include "analysis/routes/all_routes.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "check/engine.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/physical.hpp"
#include "report/fabric/brief_prose.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/coverage.hpp"
#include "report/fabric/drawing.hpp"
#include "report/findings.hpp"
#include "rules/fabric/observer.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {

namespace {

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
  return finding_columns_with(fabric_finding_fields(false, false));
}

Report fabric_check_report(const FabricVerdict& verdict, bool verbose, std::string_view prefix) {
  const FabricEvidence& evidence = verdict.evidence();
  const Sweep& sweep = evidence.sweep;
  const Coverage coverage(*verdict.facts);
  const std::string scope = coverage.sentences(verbose);
  const Problems unjudged = find_unjudged(*verdict.facts);
  const auto brief = [&sweep, scope, has_verdict = unjudged.empty()](Page& page, const FindingRows& rows) {
    const std::string tally = write_brief_prose(page, rows, *sweep.topology);
    page.paragraph(fmt::format("{}. {}", has_verdict || !rows.empty() ? tally : "No verdict", scope));
  };
  const FindingsContext context{
      scope,
      std::string(prefix),
      {{"judged", evidence.baseline != nullptr ? "change" : "totals"},
       {"seconds", coverage.seconds},
       {"cables_checked", coverage.cables},
       {"ports_checked", coverage.ports},
       {"paths", routing_name(sweep.reach)},
       {"pairs_checked", coverage.pairs},
       {"phy_ports_checked", coverage.physical_ports()},
       {"adaptive_routing", coverage.adaptive_switches ? Value(coverage.adaptive_switches > 0U) : Value()},
       {"partitions_checked", coverage.partitioned_adapters},
       {"compared_with", coverage.compared_with()},
       {"history", text_or_absent(evidence.found_history)}},
      verbose,
      {},
      fabric_finding_fields(sweep.reach != Reach::own_cables, evidence.past || verdict.book != nullptr),
      verdict.book != nullptr ? std::optional(verdict.scope.faults_of(*verdict.book)) : std::nullopt,
      verbose ? decltype(FindingsContext::prose)() : brief};
  Report report = findings_report(verdict.findings, context);
  report.json = [&sweep, subnets = coverage.subnets, findings = std::move(report.json)](JsonWriter& json) {
    json.key("subnets").values(subnets);
    write_managers(json, sweep);
    findings(json);
  };
  const bool is_watching = std::ranges::all_of(sweep.gaps, is_a_finding) && evidence.problems.empty() &&
                           unjudged.empty() && (!evidence.plan || evidence.plan->problems.empty());
  report.metrics = [is_watching, name = std::string(prefix),
                    findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.gauge(name + "_watch_ok", "1 unless the run missed something for which there is no finding.",
                  is_watching);
  };
  report.dot = [&verdict](Sink& sink) { write_drawing(sink, *verdict.facts, verdict.findings); };
  describe_check(report, evidence);
  std::ranges::copy(unjudged, std::back_inserter(report.problems));
  return report;
}

Report troubled_hosts_report(const FabricVerdict& verdict) {
  Report report;
  describe_check(report, verdict.evidence());
  std::ranges::copy(find_unjudged(*verdict.facts), std::back_inserter(report.problems));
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
  report.prose = hostlist_prose(std::move(names));
  return report;
}

}  // namespace rdmakit
