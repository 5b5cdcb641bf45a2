#include "report/fabric/topology_report.hpp"

#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/subnets.hpp"
#include "model/fabric/tiers.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/drawing.hpp"
#include "report/fabric/slurm_topology.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

struct SwitchRow {
  unsigned tier = 0;
  size_t hosts = 0;
  size_t downlinks = 0;
  size_t uplinks = 0;
  size_t crosslinks = 0;
  std::optional<double> oversubscription;
  NodeRef node;
};

/// Nothing if a rate is not known.
std::optional<double> gbps_of(const std::vector<PortRef>& ports) {
  double sum = 0;
  for (const PortRef port : ports) {
    const auto rate = link_of(port).rate();
    if (!rate) return std::nullopt;
    sum += rate->gbps();
  }
  return sum;
}

/// An adapter without a name may be any host's, and counts as one.
size_t hosts_behind(const std::vector<PortRef>& ports) {
  std::set<std::string> hosts;
  for (const PortRef port : ports) {
    const Node& far = *port.peer().node();
    if (!far.is_switch()) hosts.insert(certain_host_of(far).value_or(guid_text(far.guid)));
  }
  return hosts.size();
}

std::vector<SwitchRow> switch_rows(const Sweep& sweep) {
  const Tiers tiers(*sweep.topology);
  std::vector<SwitchRow> rows;
  for (const NodeRef node : tiers.switches()) {
    if (!sweep.selected.contains_any(node.ports())) continue;
    const Tiers::Cables cables = tiers.cables_of(node);
    const auto down = gbps_of(cables.down);
    const auto up = gbps_of(cables.up);
    rows.push_back({tiers.of(node), hosts_behind(cables.down), cables.down.size(), cables.up.size(),
                    cables.across.size(), down && up > 0.0 ? std::optional(*down / *up) : std::nullopt,
                    node});
  }
  return rows;
}

FieldTable<SwitchRow> switch_fields() {
  using Row = const SwitchRow&;
  constexpr In everywhere = In::columns | In::json;
  constexpr In identity = In::csv | In::json | In::labels;
  return fields_of_part<SwitchRow>(FieldTable<NodeRef>{node_text_field()}, [](Row row) { return row.node; }) +
         FieldTable<SwitchRow>{
             {{"guid", Cell::text, identity, "The switch's GUID"},
              [](Row row) { return guid_text(row.node->guid); }},
             {{"name", Cell::elastic, identity, "The switch's name"}, [](Row row) { return row.node->name; }},
             {{"tier", Cell::number, everywhere | In::labels, "1 for a leaf, 2 for a spine, and so on"},
              [](Row row) { return row.tier; }},
             {{"hosts", Cell::number, everywhere, "The hosts that have an adapter on it"},
              [](Row row) { return row.hosts; }},
             {{"downlinks", Cell::number, everywhere, "Cables to hosts and to lower tiers", "DOWN"},
              [](Row row) { return row.downlinks; }},
             {{"uplinks", Cell::number, everywhere, "Cables to higher tiers", "UP"},
              [](Row row) { return row.uplinks; }},
             {{"crosslinks", Cell::number, everywhere, "Cables to its own tier", "ACROSS"},
              [](Row row) { return row.crosslinks; }},
             {{"oversubscription", Cell::decimal, everywhere, "The bandwidth below it over that above",
               "RATIO"},
              [](Row row) { return row.oversubscription; }},
         } +
         fields_of_part<SwitchRow>(FieldTable<PortRef>{subnet_field(In::json)},
                                   [](Row row) { return row.node.first_port(); });
}

/// "20" or "14 to 16".
template <class Member>
std::string range_among(std::span<const SwitchRow> rows, Member member) {
  const auto [least, most] = std::ranges::minmax(rows, {}, member);
  const auto text = [&](const SwitchRow& row) {
    return fmt::format("{:.3g}", Value(row.*member).number().value_or(0));
  };
  return text(least) == text(most) ? text(least) : fmt::format("{} to {}", text(least), text(most));
}

void write_tier_prose(Page& page, std::span<const SwitchRow> rows) {
  constexpr size_t indent = 8;
  std::vector<std::string> names;
  std::vector<SwitchRow> with_ratio;
  for (const SwitchRow& row : rows) {
    names.push_back(node_text_field().value(row.node).text());
    if (row.oversubscription > 0.0) with_ratio.push_back(row);
  }
  page.write(fmt::format("Tier {}", rows[0].tier), Tone::strong).pad_to(indent);
  page.paragraph(fmt::format("{}: {}", counted(rows.size(), "switch"), short_hostlist(std::move(names))),
                 indent);
  std::vector<std::string> facts;
  for (const auto& [member, words] :
       {std::pair(&SwitchRow::hosts, "Hosts"), std::pair(&SwitchRow::downlinks, "Downlinks"),
        std::pair(&SwitchRow::uplinks, "Uplinks"),
        std::pair(&SwitchRow::crosslinks, "Cables within the tier")}) {
    if (const std::string range = range_among(rows, member); range != "0")
      facts.push_back(fmt::format("{}: {}.", words, range));
  }
  if (!facts.empty()) page.paragraph(join(facts, " "), indent);
  if (!with_ratio.empty())
    page.paragraph(
        fmt::format("Oversubscription: {}:1.", range_among(with_ratio, &SwitchRow::oversubscription)),
        indent);
}

void write_topology_prose(Page& page, const Sweep& sweep, const std::vector<SwitchRow>& rows) {
  for (const std::string& subnet : subnets_of(*sweep.topology)) {
    std::vector<SwitchRow> own = rows;
    std::erase_if(own, [&](const SwitchRow& row) { return row.node.first_port()->subnet != subnet; });
    if (!subnet.empty() && !own.empty()) page.paragraph("Subnet " + subnet, 0, Tone::strong);
    for (auto end = own.end(); end != own.begin();) {
      const auto first = std::ranges::find(own, std::prev(end)->tier, &SwitchRow::tier);
      write_tier_prose(page, {first, end});
      end = first;
    }
  }
  std::vector<PortRef> to_hosts = listed_ports(sweep);
  std::erase_if(to_hosts, [](PortRef port) { return !leads_to_a_host(port) || !port.node()->is_switch(); });
  if (!rows.empty()) page.end_line();
  page.paragraph(fmt::format("{} with {} on {}. A tier's figures are for each switch, and -v lists them all.",
                             counted(hosts_behind(to_hosts), "host"), counted(to_hosts.size(), "cable"),
                             counted(rows.size(), "switch")));
}

void write_topology_metrics(MetricWriter& metrics, const std::vector<SwitchRow>& rows) {
  const auto key_of = [](const SwitchRow& row) { return Labels{{"guid", guid_text(row.node->guid)}}; };
  metrics.family("ibfabric_switch_info", MetricType::gauge, "Names a switch and its tier.");
  const FieldTable<SwitchRow> fields = switch_fields();
  for (const SwitchRow& row : rows) metrics.sample(labels_of(fields, row), 1);
  metrics.family("ibfabric_switch_cables", MetricType::gauge, "The switch's cables in each direction.");
  for (const SwitchRow& row : rows) {
    for (const auto& [direction, count] : {std::pair("down", row.downlinks), std::pair("up", row.uplinks),
                                           std::pair("across", row.crosslinks)})
      metrics.sample(key_of(row).with("direction", direction), count);
  }
  metrics.family("ibfabric_switch_oversubscription_ratio", MetricType::gauge,
                 "The bandwidth below the switch over that above.");
  for (const SwitchRow& row : rows) metrics.sample(key_of(row), row.oversubscription);
}

}  // namespace

std::vector<ColumnSpec> topology_columns() {
  return column_specs(switch_fields());
}

Report topology_report(const Sweep& sweep, bool verbose) {
  Report report;
  describe_source(report, sweep);
  report.table = [&sweep] { return make_table(switch_fields(), switch_rows(sweep)); };
  if (!verbose)
    report.prose = [&sweep](Page& page) { write_topology_prose(page, sweep, switch_rows(sweep)); };
  report.json = [&sweep](JsonWriter& json) {
    write_objects(json.key("switches"), switch_fields(), switch_rows(sweep));
  };
  report.metrics = [&sweep](MetricWriter& metrics) { write_topology_metrics(metrics, switch_rows(sweep)); };
  report.dot = [&sweep](Sink& sink) { write_drawing(sink, Facts({sweep}), {}); };
  report.slurm = [&sweep](Sink& sink) { write_slurm_topology(sink, sweep); };
  return report;
}

}  // namespace rdmakit
