#include "report/fleet/compare_report.hpp"

#include <algorithm>
#include <map>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "base/time_zone.hpp"
#include "check/engine.hpp"
#include "format/list_fields.hpp"
#include "report/findings.hpp"
#include "report/findings_page.hpp"
#include "report/fleet/fleet_topology.hpp"
#include "report/fleet/setting_groups.hpp"

namespace rdmakit {
namespace {

/// A finding of drift measures its setting first, against the usual value if there is one.
const Measurement& setting_of(const FindingRow& row) {
  static const Measurement none;
  if (row->rule->kind != FindingKind::drift) return none;
  const Finding* first = row.finding;
  while (first->is_group) first = first->parts.data();
  return first->measurements.front();
}

void write_groups(JsonWriter& json, const FindingRow& row) {
  std::map<std::string, std::pair<Value, std::vector<std::string>>> groups;
  if (row->rule->kind == FindingKind::drift && row.hosts.empty()) {
    for (const Measurement& each : row->measurements) {
      auto& [value, hosts] = groups[each.value.text()];
      value = each.value;
      hosts.push_back(each.at.host());
    }
  }
  json.objects(groups, [&](auto group) {
    json.member("value", group.second.first);
    std::ranges::sort(group.second.second, natural_less);
    json.key("hosts").values(group.second.second);
  });
}

FieldTable<const FindingRow*> fleet_fields() {
  using Row = const FindingRow*;
  constexpr In uses = In::csv_end | In::json;
  return {
      {{"setting", Cell::text, uses, "For drift: the setting that differs"},
       [](Row f) { return text_or_absent(setting_of(*f).name); }},
      {{"value", Cell::text, uses, "For drift: what the odd hosts have"},
       [](Row f) { return f->hosts.empty() ? Value() : setting_of(*f).value; }},
      {{"usual", Cell::text, uses, "For drift: what the others have"},
       [](Row f) { return setting_of(*f).limit; }},
      {.spec = {.name = "groups", .uses = In::json},
       .json = [](JsonWriter& json, Row f) { write_groups(json, *f); }},
      hostlist_field<Row>({"witnesses", Cell::elastic, uses, "The hosts that only suffered from it"},
                          [](Row f) { return witnesses_of(*f->finding); }),
      {{"since", Cell::text, uses, "For a host's own fault: when it may have begun, in UTC"},
       [](Row f) { return time_value(beginning_of(*f->finding)); }},
  };
}

std::string types_sentences(const FleetFacts& facts, bool verbose) {
  constexpr size_t most_types = 4;
  std::vector<std::string> types;
  std::vector<std::string> alone;
  for (const HostType& type : facts.types) {
    if (type.members.size() == 1) {
      alone.emplace_back(type.members[0].host->short_name());
    } else {
      types.push_back(fmt::format(
          "{} with {}", verbose ? fold_hostlist(hosts_of_type(type)) : with_commas(type.members.size()),
          counted(type.positions.size(), "port")));
    }
  }
  std::string text;
  if (types.size() == 1 && !verbose) {
    text = fmt::format("Compared {}, all of one type.",
                       counted(facts.fleet.hosts.size() - alone.size(), "host"));
  } else if (!types.empty()) {
    text = fmt::format("Compared {} of {}: {}.", counted(facts.fleet.hosts.size() - alone.size(), "host"),
                       counted(types.size(), "type"), some_of(types, verbose ? types.size() : most_types));
  }
  if (alone.empty()) return text;
  return fmt::format("{}{}No other host is built like {}, so only {} own rules ran.", text,
                     text.empty() ? "" : " ", short_hostlist(alone), alone.size() == 1 ? "its" : "their");
}

std::string cabling_sentences(const FleetFacts& facts) {
  const HeardCabling& cabling = facts.cabling;
  if (cabling.cables.empty()) return "";
  std::string text = fmt::format(
      " LLDP shows {}{}.", counted(cabling.cables.size(), "cable"),
      cabling.unheard > 0 ? fmt::format(", and nothing of {} more", with_commas(cabling.unheard)) : "");
  if (facts.plan) {
    text += fmt::format(" Checked {} of the plan{}.", counted(facts.plan->ports.size(), "cable"),
                        facts.plan->rows_elsewhere > 0
                            ? fmt::format(", which has {} more that these hosts cannot see",
                                          with_commas(facts.plan->rows_elsewhere))
                            : "");
  }
  return text;
}

}  // namespace

std::vector<ColumnSpec> fleet_finding_columns() {
  return finding_columns_with(fleet_fields());
}

Report compare_report(const FleetVerdict& verdict, bool verbose) {
  const FleetFacts& facts = verdict.facts();
  const std::string scope = types_sentences(facts, verbose) + cabling_sentences(facts);
  Report report =
      findings_report(verdict.findings(), {.scope = scope,
                                           .metric_prefix = fleet_prefix,
                                           .summary = {{"hosts_checked", facts.fleet.hosts.size()}},
                                           .verbose = verbose,
                                           .more_fields = fleet_fields()});
  report.json = [&facts, findings = std::move(report.json)](JsonWriter& json) {
    json.key("types").objects(facts.types, [&](const HostType& type) {
      json.member("ports", type.positions.size());
      json.key("hosts").values(hosts_of_type(type));
    });
    findings(json);
  };
  report.metrics = [&facts, findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.gauge(fmt::format("{}_hosts", fleet_prefix), "Hosts whose snapshot was used.",
                  facts.fleet.hosts.size());
  };
  report.slurm = [&facts](Sink& sink) { write_fleet_topology(sink, facts); };
  report.html = as_web_page([&verdict, &facts, scope, verbose] {
    Document document = findings_document("Comparison of hosts", verdict.findings(), scope, verbose);
    if (!facts.fleet.hosts.empty()) {
      const auto [first, last] = std::ranges::minmax_element(facts.fleet.hosts, {}, &FleetHost::time);
      document.facts.emplace_back("Read", fmt::format("From {} to {}, on each host",
                                                      to_zoned_text(first->time), to_zoned_text(last->time)));
    }
    std::ranges::move(setting_sections(facts), std::back_inserter(document.sections));
    return document;
  });
  report.problems = facts.fleet.problems;
  if (facts.plan) std::ranges::copy(facts.plan->problems, std::back_inserter(report.problems));
  return report;
}

Report odd_hosts_report(const FleetVerdict& verdict) {
  const Report whole = compare_report(verdict, false);
  const Places places = places_to_drain(verdict.findings());
  return {.prose = hostlist_prose(hosts_among({&places})),
          .problems = whole.problems,
          .failed_check = whole.failed_check};
}

}  // namespace rdmakit
