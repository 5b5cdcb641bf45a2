#include "report/fabric/check_page.hpp"

#include <algorithm>
#include <map>
#include "report/fabric/page/details.js.hpp"
#include "report/fabric/page/fabric.js.hpp"
#include "report/fabric/page/map.css.hpp"
#include "report/fabric/page/map.html.hpp"
#include "report/fabric/page/map.js.hpp"
#include "report/fabric/page/time.js.hpp"

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "base/time_zone.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_names.hpp"
#include "report/fabric/coverage.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/findings_page.hpp"

namespace rdmakit {
namespace {

/// What a technician, or the vendor of a returned cable, asks about each end.
TextTable ends_table(const Facts& facts, const Places& ends) {
  TextTable table{
      {"End", "Port", "Panel label", "GUID", "Serial number", "Module", "Module's serial number"}};
  for (const Place& end : ends) {
    const Guid guid = end.guid().value_or(0);
    if (guid == 0) continue;
    const NodeRef node = facts.sweep.topology->find_node(guid);
    const PortRef port = node && end.port() ? node.port(port_number_of(end)) : PortRef();
    const Module module = readings_of(facts.sweep, port).module.value_or(Module());
    table.rows.push_back({{short_title_of(end)},
                          {Value(end.port()).text()},
                          {port ? panel_label(port) : end.label()},
                          {is_stand_in(guid) ? "" : guid_text(guid)},
                          {node ? readings_of(facts.sweep, node).serial : ""},
                          {std::string(trim(module.vendor + " " + module.part_number))},
                          {module.serial}});
  }
  return table;
}

TextTable models_table(const Sweep& sweep) {
  TextTable table{{"Nodes", "Model", "Firmware", "Which"}};
  for (const NodeSort& sort : sort_nodes(sweep)) {
    table.rows.push_back({{counted(sort.names.size(), sort.is_switch ? "switch" : "adapter")},
                          {sort.model},
                          sort.firmware.empty()
                              ? TextCell{sweep.host ? "not saved" : "not read; --phy reads it", Tone::faint}
                              : TextCell{sort.firmware},
                          {short_hostlist(sort.names)}});
  }
  return table;
}

TextTable rates_table(const Facts& facts) {
  std::map<std::tuple<bool, double, std::string>, uint64_t, std::greater<>> counts;
  for (const Link& link : facts.links) {
    if (!link.far || is_inner_link(link.near)) continue;
    const auto rate = link.rate();
    ++counts[{link.far.node()->is_switch(), rate ? rate->gbps() : 0,
              rate ? fmt::format("{} ({:g} Gb/s)", rate->text(), rate->gbps()) : "not read"}];
  }
  TextTable table{{"Cables", "Rate"}};
  for (const auto& [sort, count] : counts)
    table.rows.push_back(
        {{with_commas(count) + (std::get<bool>(sort) ? " between switches" : " to adapters")},
         {std::get<std::string>(sort)}});
  return table;
}

TextTable modules_table(const Sweep& sweep) {
  std::map<std::pair<std::string, std::string>, uint64_t> counts;
  for (const PortRef port : listed_ports(sweep)) {
    if (const auto& module = readings_of(sweep, port).module) ++counts[{module->vendor, module->part_number}];
  }
  TextTable table{{"Modules that were read", "Vendor", "Part number"}};
  for (const auto& [sort, count] : counts)
    table.rows.push_back({{with_commas(count)}, {sort.first}, {sort.second}});
  return table;
}

}  // namespace

Document check_document(const FabricVerdict& verdict, CheckCircumstances circumstances, bool verbose) {
  const Facts& facts = *verdict.facts;
  const FabricEvidence& evidence = facts.evidence;
  const std::optional<WallTime> baseline =
      evidence.baseline != nullptr ? evidence.baseline->time : std::nullopt;
  const Coverage coverage(facts);
  Document document{.subject = "InfiniBand fabric check",
                    .facts = {{"Scope", coverage.sentences(true)},
                              {"Selection", circumstances.selection},
                              {"Saved in", circumstances.source},
                              {"Expected", evidence.expected_from},
                              {"Baseline", baseline ? to_zoned_text(*baseline) : ""}}};
  const auto rows = std::make_shared<const FindingRows>(rows_of(verdict.findings, Repeat::nothing));
  std::vector<Paragraph> paragraphs = paragraphs_of(*rows, verbose);
  add_findings(document, paragraphs, [&](const Paragraph& paragraph) {
    Passage passage = page_passage(paragraph, verbose);
    passage.ends = ends_table(facts, paragraph[0]->finding->ends);
    return passage;
  });
  if (document.tone == Tone::good && !find_unjudged(facts).empty()) {
    document.verdict = "No verdict";
  } else if (document.tone == Tone::good && coverage.ports == 0) {
    document.verdict += " in the cabling, but no error counters were read";
    document.tone = Tone::plain;
  }

  std::erase_if(paragraphs,
                [](const Paragraph& each) { return each[0]->finding->severity == Severity::info; });
  const size_t anchored = paragraphs.empty() ? 0 : document.sections[0].passages.size();
  const Figure map{embedded::map_html,
                   embedded::map_css,
                   {embedded::fabric_js, embedded::map_js, embedded::details_js, embedded::time_js},
                   [&facts, rows, paragraphs, anchored, past = std::move(circumstances.past)](
                       JsonWriter& json) { write_map_data(json, facts, paragraphs, anchored, past); }};
  // What is only for information comes last.
  document.sections.insert(
      document.sections.begin() + (paragraphs.empty() ? 0 : 1),
      {{.title = "Map", .figure = map},
       {.title = "Inventory",
        .tables = {models_table(facts.sweep), rates_table(facts), modules_table(facts.sweep)}}});
  return document;
}

}  // namespace rdmakit
