#include "store/fabric/fields.hpp"

#include "base/text.hpp"
#include "format/list_fields.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

constexpr In everywhere = In::json | In::labels;

template <class Enum>
Value unless_unknown(Enum code) {
  return code != Enum::unknown ? Value(to_string(code)) : Value();
}

FieldTable<SweepRow> of_the_port(const FieldTable<PortRef>& fields) {
  return fields_of_part<SweepRow>(fields, [](const SweepRow& row) { return row.port; });
}

/// A list of the counters that have some mark: words in a cell, and an array in JSON.
Field<SweepRow> marked_counters(const ColumnSpec& spec, bool PortSample::Entry::*mark) {
  const auto names = [mark](const SweepRow& row) {
    std::vector<std::string> marked;
    for (const PortSample::Entry& entry : row.sample->entries()) {
      if (entry.*mark) marked.emplace_back(describe(entry.key).info.name);
    }
    return marked;
  };
  return words_field<SweepRow>(spec, names);
}

/// A mask of abilities as an array, or null if it is empty.
Field<PortRef> ability_list(std::string name, uint16_t LinkAbilities::*member,
                            Value (*name_of)(unsigned bit)) {
  return {.spec = {.name = std::move(name), .uses = In::json}, .json = [=](JsonWriter& json, PortRef port) {
            const unsigned mask = port->abilities.*member;
            if (mask == 0) return json.value({});
            json.array([&] {
              for (unsigned bit = 0; mask >> bit != 0; ++bit) {
                if ((mask >> bit & 1) != 0) json.value(name_of(bit));
              }
            });
          }};
}

}  // namespace

const FieldTable<PortRef>& end_fields() {
  static const FieldTable<PortRef> fields{
      {{"guid", Cell::text, In::csv | everywhere, "The node's GUID"},
       [](PortRef port) { return guid_text(port.node()->guid); }},
      {{"name", Cell::address, In::columns | everywhere, "The node's name"},
       [](PortRef port) { return port.node()->name; }},
      {{"port", Cell::number, In::columns | everywhere, "The port's number"},
       [](PortRef port) { return port->number; }},
      {{"label", Cell::text, In::table_if_known | In::csv_end | everywhere,
        "The port's name on the front panel"},
       [](PortRef port) { return text_or_absent(port->label); }},
  };
  return fields;
}

FieldTable<PortRef> peer_fields() {
  FieldTable<PortRef> fields{
      {.spec = {"peer", Cell::address, In::table | In::json, "The far end, as name/port or name/label"},
       .value =
           [](PortRef port) {
             const PortRef peer = port.peer();
             return peer ? Value(port_address(peer.node()->name, peer->number, peer->label)) : Value();
           },
       .json =
           [members = end_fields() + FieldTable<PortRef>{type_field(In::json)}](JsonWriter& json,
                                                                                PortRef port) {
             if (!port.peer()) return json.value({});
             json.object([&] { write_members(json, members, port.peer()); });
           }}};
  for (const Field<PortRef>& own : end_fields()) {
    const In column = own.spec.is_in(In::csv_end) ? In::csv_end : In::csv;
    fields.push_back(
        {{"peer_" + own.spec.name, own.spec.cell, column | In::labels, own.spec.help + ", at the far end"},
         [value = own.value](PortRef port) { return port.peer() ? value(port.peer()) : Value(); }});
  }
  return fields;
}

Field<PortRef> type_field(In uses) {
  return {{"type", Cell::text, uses, "switch, ca or router"},
          [](PortRef port) { return unless_unknown(port.node()->type); }};
}

Field<PortRef> lid_field(In uses) {
  return {{"lid", Cell::number, uses, "The port's base LID, or its switch's"},
          [](PortRef port) { return port->lid; }};
}

Field<PortRef> link_field() {
  return {{"link", Cell::text, In::table, "Width and speed, or the state if not active"},
          [](PortRef port) {
            const bool in_use = port->state == PortState::active || port->state == PortState::unknown;
            return in_use && port->rate ? Value(port->rate->text()) : state_value(*port);
          },
          [](PortRef port) { return state_tone(*port); }};
}

FieldTable<std::optional<LinkRate>> rate_fields(In uses) {
  using Rate = const std::optional<LinkRate>&;
  return {
      {{"width", Cell::number, uses, "Lanes"}, [](Rate rate) { return rate ? Value(rate->width) : Value(); }},
      {{"speed", Cell::text, uses, "SDR to XDR"},
       [](Rate rate) { return rate ? Value(to_string(rate->speed)) : Value(); }},
      {{"gbps", Cell::number, without(uses, In::labels), "The link's nominal rate in Gb/s"},
       [](Rate rate) { return rate ? Value(rate->gbps()) : Value(); }},
  };
}

std::vector<SweepRow> sweep_rows(const Sweep& sweep) {
  std::vector<SweepRow> rows;
  rows.reserve(sweep.selected.size());
  for (const PortRef port : listed_ports(sweep)) rows.push_back({port, &sweep.sample(port)});
  return rows;
}

FieldTable<SweepRow> sweep_link_fields() {
  const FieldTable<PortRef> link{
      type_field(In::csv | everywhere),
      lid_field(In::csv | In::json),
      link_field(),
      {{"state", Cell::text, In::csv | In::json, "down, init, armed or active"},
       [](PortRef port) { return state_value(*port); }},
      {{"physical_state", Cell::text, In::request | In::json, "polling, disabled, link_up and so on"},
       [](PortRef port) { return unless_unknown(port->physical_state); }},
      {{.name = "port_guid", .uses = In::json}, [](PortRef port) { return guid_text(port->port_guid); }},
  };
  return of_the_port(end_fields() + peer_fields() + link) +
         fields_of_part<SweepRow>(rate_fields(In::csv | In::json),
                                  [](const SweepRow& row) { return row.port->rate; });
}

FieldTable<SweepRow> sweep_byte_fields() {
  return {
      {{"tx_bytes", Cell::bytes, In::columns | In::json, "Bytes sent", "TX"},
       [](const SweepRow& row) { return in_base_units(*row.sample, PortCounter::xmit_data); }},
      {{"rx_bytes", Cell::bytes, In::columns | In::json, "Bytes received", "RX"},
       [](const SweepRow& row) { return in_base_units(*row.sample, PortCounter::rcv_data); }},
  };
}

FieldTable<SweepRow> sweep_counter_fields() {
  FieldTable<SweepRow> fields{
      {.spec = {.name = "counters", .uses = In::json},
       .json = [](JsonWriter& json, const SweepRow& row) { write_counters(json, *row.sample); }}};
  for (const PortCounterInfo& counter : port_counters()) {
    const std::string name(counter.info.name);
    fields.push_back({{name, Cell::number, In::csv, std::string(counter.info.meaning), name},
                      [id = counter.id](const SweepRow& row) { return (*row.sample)[id]; }});
  }
  fields.push_back(marked_counters(
      {"saturated", Cell::text, In::csv | In::json, "Counters that have stuck at their largest value"},
      &PortSample::Entry::saturated));
  fields.push_back(
      marked_counters({"invalid", Cell::text, In::csv_end | In::json, "Counters whose value cannot be true"},
                      &PortSample::Entry::invalid));
  return fields;
}

FieldTable<SweepRow> sweep_ability_fields() {
  return of_the_port({
      {{.name = "lmc", .uses = In::json},
       [](PortRef port) { return port->lid ? Value(port->lmc) : Value(); }},
      {{.name = "sm_lid", .uses = In::json}, [](PortRef port) { return port->master_lid; }},
      {{.name = "vendor_id", .uses = In::json}, [](PortRef port) { return port.node()->vendor_id; }},
      {{.name = "device_id", .uses = In::json}, [](PortRef port) { return port.node()->device_id; }},
      ability_list("enabled_widths", &LinkAbilities::enabled_widths,
                   [](unsigned lanes) { return Value(lanes); }),
      ability_list("enabled_speeds", &LinkAbilities::enabled_speeds,
                   [](unsigned speed) { return Value(to_string(static_cast<LinkSpeed>(speed))); }),
      {{.name = "fastest_supported", .uses = In::json},
       [](PortRef port) {
         const auto fastest = port->abilities.fastest_supported;
         return fastest ? Value(to_string(*fastest)) : Value();
       }},
  });
}

void write_belonging(JsonWriter& json, PortRef port) {
  if (!port->subnet.empty()) json.member("subnet", port->subnet);
  const Node& node = *port.node();
  if (node.plane != 0)
    json.members({{"chip_plane", node.plane}, {"system_guid", guid_text(node.system_guid)}});
}

Field<PortRef> subnet_field(In more) {
  return {{"subnet", Cell::text, In::table_if_known | In::csv_end | In::labels | more,
           "Its subnet, if there are several"},
          [](PortRef port) { return text_or_absent(port->subnet); }};
}

FieldTable<PortRef> belonging_fields() {
  return {
      subnet_field(),
      {{"plane", Cell::number, In::table_if_known | In::csv_end, "The plane of an XDR cable that it carries"},
       [](PortRef port) { return plane_of(port) != 0 ? Value(plane_of(port)) : Value(); }},
  };
}

void write_managers(JsonWriter& json, const Sweep& sweep) {
  json.key("subnet_managers");
  if (!sweep.managers) return json.value({});
  json.objects(*sweep.managers, [&](const SubnetManager& manager) {
    json.members({{"guid", guid_text(manager.guid)},
                  {"name", manager.name},
                  {"port", manager.port},
                  {"label", Value()},
                  {"lid", manager.lid},
                  {"state", manager.state ? Value(to_string(*manager.state)) : Value()},
                  {"priority", manager.priority},
                  {"subnet", text_or_absent(manager.subnet)}});
  });
}

Value in_base_units(const PortSample& sample, PortCounter counter) {
  const auto value = sample[counter];
  if (!value || describe(counter).info.unit != CounterUnit::words) return value;
  const bool fits = *value <= all_ones(64) / bytes_per_word;
  return fits ? Value(*value * bytes_per_word) : Value(static_cast<double>(*value) * bytes_per_word);
}

Value state_value(const Port& port) {
  return unless_unknown(port.state);
}

Tone state_tone(const Port& port) {
  if (port.state == PortState::init || port.state == PortState::armed) return Tone::warning;
  return port.state == PortState::down ? Tone::faint : Tone::plain;
}

void write_counters(JsonWriter& json, const PortSample& sample) {
  json.object([&] {
    for (const PortSample::Entry& entry : sample.entries()) {
      if (entry.known) json.member(describe(entry.key).info.name, entry.value);
    }
  });
}

}  // namespace rdmakit
