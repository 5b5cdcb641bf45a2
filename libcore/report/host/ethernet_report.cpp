#include "report/host/ethernet_report.hpp"

#include <span>

#include "format/table_writer.hpp"

namespace rdmakit {
namespace {

/// Times become seconds.
Value ethernet_value(const EthernetSample& sample, const EthernetKey& key) {
  const auto value = sample[key];
  return value && describe(key.counter).is_time() ? Value(static_cast<double>(*value) / 1e6) : Value(value);
}

std::vector<std::optional<unsigned>> link_and_priorities() {
  std::vector<std::optional<unsigned>> all{std::nullopt};
  for (unsigned priority = 0; priority < ethernet_priorities; ++priority) all.emplace_back(priority);
  return all;
}

/// A list with an object for the link, and one for each priority, that has any of the scope's counters. A
/// member's name leaves out what the list's name already says: tx_pause_frames in "pause" is tx_frames.
Field<EthernetLink> priority_list_field(const std::string& name, EthernetScope scope) {
  const auto write = [scope, word = name + "_"](JsonWriter& json, const EthernetLink& link) {
    for (const auto& priority : link_and_priorities()) {
      NamedValues members{{"priority", priority}};
      bool has_any = false;
      for (const EthernetCounterInfo& counter : ethernet_counters()) {
        if (counter.scope != scope) continue;
        std::string key(counter.info.name);
        if (const size_t at = key.find(word); at != std::string::npos) key.erase(at, word.size());
        members.emplace_back(key, ethernet_value(link.totals, {counter.id, priority}));
        has_any = has_any || !members.back().second.absent();
      }
      if (has_any) json.object([&] { json.members(members); });
    }
  };
  return {.spec = {.name = name, .uses = In::json},
          .json = [write](JsonWriter& json, const EthernetLink& link) {
            json.array([&] { write(json, link); });
          }};
}

FieldTable<EthernetLink> scalar_counter_fields(EthernetScope scope) {
  FieldTable<EthernetLink> fields;
  for (const EthernetCounterInfo& counter : ethernet_counters()) {
    if (counter.scope != scope) continue;
    const std::string_view meaning = counter.info.meaning;
    const auto value = [id = counter.id](const EthernetLink& link) { return link.totals[{id}]; };
    fields.push_back({{std::string(counter.info.name), Cell::count, In::request | In::json,
                       std::string(meaning.substr(0, meaning.size() - 1))},
                      value,
                      [value, is_bad = is_error(counter.info.symptom)](const EthernetLink& link) {
                        return is_bad && value(link) > 0U ? Tone::warning : Tone::plain;
                      }});
  }
  return fields;
}

FieldTable<EthernetLink> ethernet_link_fields() {
  using Row = const EthernetLink&;
  constexpr In on_request = In::request | In::json;
  const FieldTable<EthernetLink> settings{
      {{.name = "netdev", .uses = In::json | In::labels},
       [](Row link) { return text_or_absent(link.netdev); }},
      {{"mtu", Cell::number, on_request, "An Ethernet port's MTU"}, [](Row link) { return link.mtu; }},
      {{"roce_mtu", Cell::number, on_request, "The largest RDMA payload that fits it"},
       [](Row link) { return roce_mtu(link.mtu); }},
      {.spec = {"pfc_priorities", Cell::text, on_request, "The priorities that have PFC", "PFC"},
       .value = [](Row link) { return link.pfc ? Value(priorities_text(link.pfc.value_or(0))) : Value(); },
       .json =
           [](JsonWriter& json, Row link) {
             link.pfc ? json.values(priorities_in(link.pfc.value_or(0))) : json.value({});
           }},
      {{.name = "sends_link_pause", .uses = In::json | In::labels},
       [](Row link) { return link.sends_link_pause; }},
      {{.name = "obeys_link_pause", .uses = In::json | In::labels},
       [](Row link) { return link.obeys_link_pause; }},
      {{"fec", Cell::text, on_request | In::labels, "The forward error correction in use"},
       [](Row link) { return link.fec; }},
      priority_list_field("pause", EthernetScope::pause),
      priority_list_field("discards", EthernetScope::priority),
      priority_list_field("traffic", EthernetScope::traffic),
      {.spec = {.name = "counters", .uses = In::json},
       .json =
           [](JsonWriter& json, Row link) {
             json.object([&] {
               for (const auto& [name, value] : link.statistics) json.member(name, value);
             });
           }},
  };
  return settings + scalar_counter_fields(EthernetScope::link);
}

/// Its links as one, with the counts of congestion that the RDMA port keeps.
EthernetLink whole_ethernet_port(const HostPort& port) {
  if (!port.ethernet) return {};
  EthernetLink whole = port.ethernet->combined();
  const EthernetSample congestion = congestion_sample(port.counters);
  for (const EthernetSample::Entry& entry : congestion.entries()) {
    if (entry.known) whole.totals.set(entry.key, entry.value);
  }
  return whole;
}

Labels ethernet_port_labels(const HostPort& port) {
  return {{"device", port.device}, {"port", port.number}};
}

struct PortLink {
  const HostPort* port = nullptr;
  const EthernetLink* link = nullptr;

  Labels labels() const { return ethernet_port_labels(*port).add("netdev", link->netdev); }
};

std::vector<PortLink> port_links(const HostSnapshot& host) {
  std::vector<PortLink> links;
  for (const HostPort* port : all_ports(host)) {
    if (!port->ethernet) continue;
    for (const EthernetLink& link : port->ethernet->links) links.push_back({port, &link});
  }
  return links;
}

/// The link's and PFC's together.
Value all_pause_frames(const EthernetLink& link, EthernetCounter of_link, EthernetCounter of_pfc) {
  const auto whole = link.totals[{of_link}];
  const auto pfc = link.totals[{of_pfc}];
  return whole || pfc ? Value(whole.value_or(0) + pfc.value_or(0)) : Value();
}

FieldTable<PortLink> ethernet_table_columns() {
  using Row = const PortLink&;
  const auto shared = fields_of_part<PortLink>(ethernet_link_fields(),
                                               [](Row row) -> const EthernetLink& { return *row.link; });
  const auto column = [&](const char* name, const char* heading) {
    FieldTable<PortLink> picked = pick_fields(shared, {{name, In::table}});
    picked.front().spec.heading = heading;
    return picked;
  };
  const auto unrepaired = [](Row row) {
    const auto blocks = row.link->totals[{EthernetCounter::fec_uncorrectable_blocks}];
    return blocks ? blocks : row.link->totals[{EthernetCounter::symbol_errors}];
  };
  return FieldTable<PortLink>{{{"port", Cell::elastic}, [](Row row) { return row.port->label(); }},
                              {{"netdev", Cell::elastic}, [](Row row) { return row.link->netdev; }}} +
         column("mtu", "MTU") + column("pfc_priorities", "PFC") +
         FieldTable<PortLink>{{{"tx pause", Cell::count},
                               [](Row row) {
                                 return all_pause_frames(*row.link, EthernetCounter::tx_pause_frames,
                                                         EthernetCounter::tx_pfc_frames);
                               }},
                              {{"rx pause", Cell::count},
                               [](Row row) {
                                 return all_pause_frames(*row.link, EthernetCounter::rx_pause_frames,
                                                         EthernetCounter::rx_pfc_frames);
                               }}} +
         column("rx_discards", "DROPS") + column("crc_errors", "CRC") +
         FieldTable<PortLink>{{{"fec err", Cell::count}, unrepaired, [unrepaired](Row row) {
                                 return unrepaired(row) > 0U ? Tone::warning : Tone::plain;
                               }}};
}

void write_ethernet_settings(MetricWriter& metrics, const std::vector<const HostPort*>& ports,
                             const std::vector<PortLink>& links) {
  const auto mtu_gauge = [&](std::string_view name, std::string_view help, const auto& value_of) {
    metrics.family(name, MetricType::gauge, help);
    for (const HostPort* port : ports)
      metrics.sample(ethernet_port_labels(*port),
                     value_of(port->ethernet ? port->ethernet->mtu : std::nullopt));
  };
  mtu_gauge("rdma_port_ethernet_mtu_bytes", "The MTU of the port's netdev.",
            [](std::optional<unsigned> mtu) { return mtu; });
  mtu_gauge("rdma_port_ethernet_roce_mtu_bytes", "The largest RDMA payload that fits the MTU.", roce_mtu);
  metrics.family("rdma_port_ethernet_info", MetricType::gauge,
                 "1 for each physical port; the labels describe it.");
  const auto fields = ethernet_link_fields();
  for (const PortLink& each : links)
    metrics.sample(labels_of(fields, *each.link, ethernet_port_labels(*each.port)), 1);
  metrics.family("rdma_port_ethernet_pfc_enabled", MetricType::gauge, "1 if the priority has PFC.");
  for (const PortLink& each : links) {
    const auto pfc = each.link->pfc;
    for (unsigned priority = 0; pfc && priority < ethernet_priorities; ++priority)
      metrics.sample(each.labels().add("priority", priority), (*pfc & 1U << priority) != 0);
  }
}

}  // namespace

FieldTable<HostPort> port_ethernet_columns() {
  FieldTable<HostPort> columns;
  for (const Field<EthernetLink>& field :
       ethernet_link_fields() + scalar_counter_fields(EthernetScope::congestion)) {
    if (!field.spec.is_column()) continue;
    columns.push_back({field.spec, [value = field.value](const HostPort& port) {
                         return value(whole_ethernet_port(port));
                       }});
  }
  return columns;
}

void write_ethernet_member(JsonWriter& json, const HostPort& port) {
  if (!port.ethernet) return;
  const FieldTable<EthernetLink> of_link = ethernet_link_fields();
  const std::span<const EthernetLink> links = port.ethernet->links;
  json.key("ethernet").object([&] {
    write_members(json, of_link + scalar_counter_fields(EthernetScope::congestion),
                  whole_ethernet_port(port));
    write_objects(json.key("members"), of_link, links.size() > 1 ? links : links.first(0));
  });
}

void write_ethernet_table(Page& page, const HostSnapshot& host) {
  std::vector<PortLink> links = port_links(host);
  std::erase_if(links, [](const PortLink& each) { return each.link->totals.empty(); });
  if (links.empty()) return;
  page.end_line();
  TableWriter().write(page, make_table(ethernet_table_columns(), std::move(links)), {});
}

void write_ethernet_metrics(MetricWriter& metrics, const HostSnapshot& host, bool statistics) {
  std::vector<const HostPort*> ports = all_ports(host);
  std::erase_if(ports, [](const HostPort* port) { return !port->ethernet; });
  if (ports.empty()) return;
  const std::vector<PortLink> links = port_links(host);
  write_ethernet_settings(metrics, ports, links);

  std::vector<std::pair<Labels, EthernetSample>> samples;
  samples.reserve(links.size() + ports.size());
  for (const PortLink& each : links) samples.emplace_back(each.labels(), each.link->totals);
  for (const HostPort* port : ports)
    samples.emplace_back(ethernet_port_labels(*port), congestion_sample(port->counters));
  for (const EthernetCounterInfo& counter : ethernet_counters()) {
    metrics.family(counter.metric(), MetricType::counter, counter.info.meaning);
    for (const auto& [labels, sample] : samples) {
      for (const EthernetSample::Entry& entry : sample.entries()) {
        if (entry.key.counter == counter.id)
          metrics.sample(labels.with("priority", entry.key.priority), ethernet_value(sample, entry.key));
      }
    }
  }
  if (!statistics) return;
  metrics.family("rdma_port_ethernet_statistic", MetricType::gauge,
                 "A value of ethtool -S, under the driver's own name.");
  for (const PortLink& each : links) {
    for (const auto& [name, value] : each.link->statistics)
      metrics.sample(each.labels().add("counter", name), value);
  }
}

}  // namespace rdmakit
