#include "report/fabric/links_report.hpp"

#include "analysis/fabric/naming.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit {
namespace {

std::vector<Link> cables_of(const Fabric& fabric) {
  std::vector<Link> links = listed_links(fabric);
  std::erase_if(links, [](const Link& link) { return link.far == nullptr; });
  return links;
}

/// A link is only as far up as its lesser end.
const FabricPort& lesser_end(const Link& link) {
  const bool far_is_lesser = link.far->state != PortState::unknown &&
                             (link.far->state < link.near->state || link.near->state == PortState::unknown);
  return far_is_lesser ? *link.far : *link.near;
}

FieldTable<Link> columns_of_links() {
  FieldTable<Link> columns =
      port_identity_columns<Link>([](const Link& link) -> const FabricPort& { return *link.near; });
  columns.insert(columns.end(), {
                                    {{"state", Cell::text, In::columns, "init, armed or active"},
                                     [](const Link& l) { return state_value(lesser_end(l)); },
                                     [](const Link& l) { return link_tone(lesser_end(l)); }},
                                    {{"width", Cell::number, In::columns, "Lanes"},
                                     [](const Link& l) { return width_value(l.rate()); }},
                                    {{"speed", Cell::text, In::columns, "SDR to XDR"},
                                     [](const Link& l) { return speed_value(l.rate()); }},
                                    {{"gbps", Cell::number, In::columns, "The nominal rate in Gb/s"},
                                     [](const Link& l) { return gbps_value(l.rate()); }},
                                });
  return columns;
}

void write_link_json(JsonWriter& json, const Link& link) {
  json.key("ends").objects(std::array{link.near, link.far}, [&](const FabricPort* end) {
    write_port_identity(json, *end);
    json.member("type", type_value(*end->node));
    json.member("lid", end->lid);
  });
  json.member("state", state_value(lesser_end(link)));
  json.member("width", width_value(link.rate()));
  json.member("speed", speed_value(link.rate()));
  json.member("gbps", gbps_value(link.rate()));
}

void write_link_metrics(MetricWriter& metrics, const std::vector<Link>& links) {
  metrics.family("ibfabric_link_info", MetricType::gauge,
                 "Names both ends of a cable, with its state, width and speed.");
  for (const Link& link : links) {
    Labels labels = port_key_labels(*link.near).add("name", link.near->node->name);
    labels.add("peer_guid", guid_text(link.far->node->guid))
        .add("peer_port", link.far->number)
        .add("peer_name", link.far->node->name);
    labels.add("state", state_value(lesser_end(link)))
        .add("width", width_value(link.rate()))
        .add("speed", speed_value(link.rate()));
    metrics.sample(labels, 1);
  }
  metrics.family("ibfabric_link_rate_bytes_per_second", MetricType::gauge,
                 "The cable's nominal rate in each direction.");
  for (const Link& link : links)
    metrics.sample(port_key_labels(*link.near), bytes_per_second_value(link.rate()));
}

}  // namespace

std::vector<ColumnSpec> links_columns() {
  return column_specs(columns_of_links());
}

Report links_report(const Fabric& fabric) {
  Report report;
  describe_source(report, fabric);
  report.table = [&fabric] { return make_table(columns_of_links(), cables_of(fabric)); };
  report.json = [&fabric](JsonWriter& json) {
    json.key("links").objects(cables_of(fabric), [&](const Link& link) { write_link_json(json, link); });
  };
  report.metrics = [&fabric](MetricWriter& metrics) { write_link_metrics(metrics, cables_of(fabric)); };
  return report;
}

}  // namespace rdmakit
