#include "report/fabric/links_report.hpp"

#include "model/fabric/links.hpp"
#include "report/fabric/common.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

std::vector<Link> cables_of(const Sweep& sweep) {
  std::vector<Link> links = listed_links(sweep);
  std::erase_if(links, [](const Link& link) { return !link.far; });
  return links;
}

/// A link is only as far up as its lesser end.
const Port& lesser_end(const Link& link) {
  const bool far_is_lesser = link.far->state != PortState::unknown &&
                             (link.far->state < link.near->state || link.near->state == PortState::unknown);
  return far_is_lesser ? *link.far : *link.near;
}

FieldTable<Link> link_fields() {
  constexpr In uses = In::columns | In::json | In::labels;
  // A row has both ends side by side, and JSON has them as a list.
  auto ends = fields_of_part<Link>(end_fields() + peer_fields(), [](const Link& link) { return link.near; });
  for (Field<Link>& field : ends) field.spec.uses = without(field.spec.uses, In::json);
  const FieldTable<Link> own{
      {.spec = {.name = "ends", .uses = In::json},
       .json =
           [members = end_fields() + FieldTable<PortRef>{type_field(In::json), lid_field(In::json)}](
               JsonWriter& json, const Link& link) {
             write_objects(json, members, std::array{link.near, link.far});
           }},
      {{"state", Cell::text, uses, "init, armed or active"},
       [](const Link& link) { return state_value(lesser_end(link)); },
       [](const Link& link) { return state_tone(lesser_end(link)); }},
  };
  return ends + own + fields_of_part<Link>(rate_fields(uses), [](const Link& link) { return link.rate(); }) +
         fields_of_part<Link>(FieldTable<PortRef>{subnet_field(In::json)},
                              [](const Link& link) { return link.near; });
}

void write_link_metrics(MetricWriter& metrics, const std::vector<Link>& links) {
  const FieldTable<Link> fields = link_fields();
  metrics.family("ibfabric_link_info", MetricType::gauge,
                 "Names both ends of a cable, with its state, width and speed.");
  for (const Link& link : links) metrics.sample(labels_of(fields, link), 1);
  metrics.family("ibfabric_link_rate_bytes_per_second", MetricType::gauge,
                 "The cable's nominal rate in each direction.");
  for (const Link& link : links)
    metrics.sample(port_key_labels(link.near), bytes_per_second_value(link.rate()));
}

}  // namespace

std::vector<ColumnSpec> links_columns() {
  return column_specs(link_fields());
}

Report links_report(const Sweep& sweep) {
  Report report;
  describe_source(report, sweep);
  report.table = [&sweep] { return make_table(link_fields(), cables_of(sweep)); };
  report.json = [&sweep](JsonWriter& json) {
    write_objects(json.key("links"), link_fields(), cables_of(sweep));
  };
  report.metrics = [&sweep](MetricWriter& metrics) { write_link_metrics(metrics, cables_of(sweep)); };
  return report;
}

}  // namespace rdmakit
