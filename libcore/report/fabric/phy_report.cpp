#include "report/fabric/phy_report.hpp"

#include "base/text.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/physical.hpp"
#include "report/fabric/common.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

struct PhyRow {
  PortRef port;
  const PortReadings* readings = nullptr;

  const BitErrors* errors() const { return readings->errors ? &*readings->errors : nullptr; }
  const Module* module() const { return readings->module ? &*readings->module : nullptr; }
};

std::vector<PhyRow> phy_rows(const Sweep& sweep) {
  std::vector<PhyRow> rows;
  for (const PortRef port : listed_ports(sweep)) {
    const PortReadings& readings = readings_of(sweep, port);
    const bool had_a_link = readings.last_down && readings.last_down->is_known();
    if (takes_a_cable(port) && (!port->link_is_down() || readings.module || had_a_link))
      rows.push_back({port, &readings});
  }
  return rows;
}

/// A value for each lane: words in a cell, and an array in JSON.
template <class Row, class LanesOf>
Field<Row> lanes_field(std::string name, std::string help, LanesOf lanes_of) {
  return {.spec = {std::move(name), Cell::text, In::csv | In::json, std::move(help)},
          .value =
              [lanes_of](const Row& row) {
                std::vector<std::string> texts;
                for (const auto& lane : lanes_of(row)) texts.push_back(Value(lane).text());
                return text_or_absent(join(texts, " "));
              },
          .json =
              [lanes_of](JsonWriter& json, const Row& row) {
                lanes_of(row).empty() ? json.value({}) : json.values(lanes_of(row));
              }};
}

struct BerStage {
  std::string_view name;
  std::optional<BitErrorRate> BitErrors::*rate;
  std::string_view heading;
  std::string_view help;

  Value of(const BitErrors& errors) const {
    const auto& stated = errors.*rate;
    return stated ? Value(stated->value()) : Value();
  }
};
constexpr std::array<BerStage, 3> ber_stages{{
    {"raw", &BitErrors::raw, "RAW", "The bit error rate before any correction"},
    {"effective", &BitErrors::effective, "EFF", "The bit error rate after forward error correction"},
    {"symbol", &BitErrors::symbol, "SYMBOL", "The rate after retransmission too, which damages packets"},
}};

/// A file that gives no age may give no counts either. Its 0 then stands only where the rate agrees.
Value known_count(const BitErrors& errors, uint64_t count, std::optional<BitErrorRate> rate) {
  constexpr double no_errors = 1e-100;
  return errors.milliseconds > 0 || count > 0 || (rate && rate->value() < no_errors) ? Value(count) : Value();
}

Value effective_errors_in(const BitErrors& errors) {
  return known_count(errors, errors.effective_errors, errors.effective);
}

Value symbol_errors_in(const BitErrors& errors) {
  return known_count(errors, errors.symbol_errors, errors.symbol);
}

FieldTable<BitErrors> bit_error_fields() {
  using Row = const BitErrors&;
  constexpr In more = In::csv | In::json;
  FieldTable<BitErrors> fields;
  for (const BerStage& stage : ber_stages) {
    fields.push_back({{fmt::format("{}_ber", stage.name), Cell::tiny, In::table_if_known | more,
                       std::string(stage.help), std::string(stage.heading)},
                      [&stage](Row errors) { return stage.of(errors); }});
  }
  return fields +
         FieldTable<BitErrors>{
             {{"seconds_counted", Cell::number, more, "The time since these counters were cleared"},
              [](Row errors) {
                return errors.milliseconds > 0 ? Value(errors.milliseconds / 1000) : Value();
              }},
             {{"effective_errors", Cell::number, more, "Errors that forward error correction left"},
              effective_errors_in},
             {{"symbol_errors", Cell::number, more, "Errors that retransmission left too"}, symbol_errors_in},
             lanes_field<BitErrors>("lane_errors", "Raw errors on each lane",
                                    [](Row errors) { return errors.by_lane; }),
         };
}

struct LightSide {
  std::string_view name;
  Light Module::*light;
  std::string_view verb;
};
constexpr std::array<LightSide, 2> light_sides{
    {{"rx", &Module::received, "receives"}, {"tx", &Module::sent, "sends"}}};

FieldTable<Module> module_fields() {
  using Row = const Module&;
  constexpr In more = In::csv | In::json;
  FieldTable<Module> fields{
      {{"vendor", Cell::text, more | In::labels, "Who made the module or cable"},
       [](Row module) { return text_or_absent(module.vendor); }},
      {{"part_number", Cell::text, more | In::labels, "Its part number"},
       [](Row module) { return text_or_absent(module.part_number); }},
      {{"optical", Cell::text, more | In::labels, "Whether it uses light, or is copper"},
       [](Row module) { return module.is_optical; }},
      {{"length_m", Cell::number, more, "The cable's length in metres"},
       [](Row module) { return module.length_m; }},
      {{"celsius", Cell::number, In::table_if_known | more, "The module's temperature", "TEMP"},
       [](Row module) { return module.celsius; },
       [](Row module) {
         return module.highest_celsius && module.celsius > module.highest_celsius ? Tone::warning
                                                                                  : Tone::plain;
       }},
      {{"celsius_limit", Cell::number, more, "Where it raises its own alarm"},
       [](Row module) { return module.highest_celsius; }},
      {{"weakest_rx_dbm", Cell::decimal, In::table_if_known | In::request, "The light of its darkest lane",
        "RX_DBM"},
       [](Row module) {
         return module.received.dbm.empty() ? Value() : Value(std::ranges::min(module.received.dbm));
       }},
  };
  for (const LightSide& side : light_sides) {
    fields.push_back(lanes_field<Module>(fmt::format("{}_dbm", side.name),
                                         fmt::format("The light that each lane {}", side.verb),
                                         [&side](Row module) { return (module.*side.light).dbm; }));
    for (const auto& [end, limit] :
         {std::pair("low", &AlarmLimits::low), std::pair("high", &AlarmLimits::high)}) {
      fields.push_back({{fmt::format("{}_dbm_{}", side.name, end), Cell::decimal, more,
                         fmt::format("The module's own {} alarm limit for it", end)},
                        [&side, member = limit](Row module) {
                          const auto& limits = (module.*side.light).limits;
                          return limits ? Value(*limits.*member) : Value();
                        }});
    }
  }
  fields.push_back({{"serial", Cell::text, In::columns | In::json | In::labels, "Its serial number"},
                    [](Row module) { return text_or_absent(module.serial); }});
  return fields;
}

FieldTable<PhyRow> phy_port_fields() {
  using Row = const PhyRow&;
  constexpr In uses = In::csv | In::json | In::labels;
  FieldTable<PortRef> place =
      fields_of_part<PortRef>(FieldTable<NodeRef>{node_text_field()}, std::mem_fn(&PortRef::node)) +
      end_fields() + peer_fields();
  // There is no room for the far end in 80 columns.
  for (Field<PortRef>& field : place) {
    if (field.spec.name == "peer") field.spec.uses = In::request | In::json;
    if (field.spec.name == "name") field.spec.uses = uses;
  }
  return fields_of_part<PhyRow>(place, [](Row row) { return row.port; }) +
         FieldTable<PhyRow>{
             {{"fec", Cell::text, uses, "The forward error correction; PLR is retransmission"},
              [](Row row) { return row.readings->fec ? Value(row.readings->fec->name()) : Value(); }},
             {{"link_down_reason", Cell::text, uses, "Why the link last went down"},
              [](Row row) {
                return row.readings->last_down ? Value(row.readings->last_down->text()) : Value();
              }},
         };
}

FieldTable<PhyRow> phy_fields() {
  // A row has the module's fields beside the port's, and JSON has them in an object.
  auto of_module = fields_of_optional_part<PhyRow>(module_fields(), std::mem_fn(&PhyRow::module));
  for (Field<PhyRow>& field : of_module) field.spec.uses = without(field.spec.uses, In::json);
  of_module.push_back({.spec = {.name = "module", .uses = In::json},
                       .json = [members = module_fields()](JsonWriter& json, const PhyRow& row) {
                         if (row.module() == nullptr) return json.value({});
                         json.object([&] { write_members(json, members, *row.module()); });
                       }});
  return phy_port_fields() +
         fields_of_optional_part<PhyRow>(bit_error_fields(), std::mem_fn(&PhyRow::errors)) + of_module;
}

void write_phy_metrics(MetricWriter& metrics, const std::vector<PhyRow>& rows) {
  const auto family = [&](const std::string& name, MetricType type, std::string_view help, auto part_of,
                          auto write) {
    metrics.family(name, type, help);
    for (const PhyRow& row : rows) {
      if (const auto* part = (row.*part_of)()) write(port_key_labels(row.port), *part);
    }
  };
  const auto plain = [&](auto member) {
    return [&metrics, member](const Labels& port, const auto& part) {
      metrics.sample(port, std::invoke(member, part));
    };
  };
  const auto by_lane = [&](const Labels& port, const auto& values) {
    for (size_t lane = 0; lane < values.size(); ++lane)
      metrics.sample(port.with("lane", lane + 1), values[lane]);
  };
  using enum MetricType;
  metrics.family("ibfabric_phy_info", gauge,
                 "Names a port, its error correction and why its link last went down.");
  const FieldTable<PhyRow> of_port = phy_port_fields();
  for (const PhyRow& row : rows) metrics.sample(labels_of(of_port, row), 1);
  family("ibfabric_phy_bit_error_ratio", gauge, "The bit error rate at each stage of correction.",
         &PhyRow::errors, [&](const Labels& port, const BitErrors& errors) {
           for (const BerStage& stage : ber_stages)
             metrics.sample(port.with("stage", stage.name), stage.of(errors));
         });
  family("ibfabric_phy_counted_seconds", gauge, "The time since the bit errors were cleared.",
         &PhyRow::errors, plain([](const BitErrors& errors) {
           return errors.milliseconds > 0 ? Value(errors.seconds()) : Value();
         }));
  family("ibfabric_phy_effective_errors_total", counter, "Errors that forward error correction left.",
         &PhyRow::errors, plain(effective_errors_in));
  family("ibfabric_phy_symbol_errors_total", counter, "Errors that retransmission left too.", &PhyRow::errors,
         plain(symbol_errors_in));
  family("ibfabric_phy_lane_errors_total", counter, "Raw errors on each lane.", &PhyRow::errors,
         [&](const Labels& port, const BitErrors& errors) { by_lane(port, errors.by_lane); });
  family("ibfabric_module_info", gauge, "Names the module or cable in a port.", &PhyRow::module,
         [&, fields = module_fields()](const Labels& port, const Module& module) {
           metrics.sample(labels_of(fields, module, port), 1);
         });
  family("ibfabric_module_temperature_celsius", gauge, "The module's temperature.", &PhyRow::module,
         plain(&Module::celsius));
  family("ibfabric_module_temperature_limit_celsius", gauge, "Where the module raises its own alarm.",
         &PhyRow::module, plain(&Module::highest_celsius));
  for (const LightSide& side : light_sides) {
    family(fmt::format("ibfabric_module_{}_dbm", side.name), gauge,
           fmt::format("The light that each lane {}.", side.verb), &PhyRow::module,
           [&](const Labels& port, const Module& module) { by_lane(port, (module.*side.light).dbm); });
    family(fmt::format("ibfabric_module_{}_limit_dbm", side.name), gauge,
           "Where the module raises its own alarms.", &PhyRow::module,
           [&](const Labels& port, const Module& module) {
             const auto& limits = (module.*side.light).limits;
             if (limits) metrics.sample(port.with("limit", "low"), limits->low);
             if (limits) metrics.sample(port.with("limit", "high"), limits->high);
           });
  }
}

}  // namespace

std::vector<ColumnSpec> phy_columns() {
  return column_specs(phy_fields());
}

Report phy_report(const Sweep& sweep) {
  Report report;
  describe_source(report, sweep);
  const std::vector<PhyRow> rows = phy_rows(sweep);
  std::vector<PhyRow> filled = rows;
  const size_t blank =
      std::erase_if(filled, [](const PhyRow& row) { return *row.readings == PortReadings(); });
  note_missing_readings(report, sweep, blank, "port");
  if (filled.empty()) report.prose = [](Page& page) { page.paragraph("No readings of the physical layer."); };
  report.table = [filled] { return make_table(phy_fields(), filled); };
  report.json = [rows](JsonWriter& json) { write_objects(json.key("ports"), phy_fields(), rows); };
  report.metrics = [rows](MetricWriter& metrics) { write_phy_metrics(metrics, rows); };
  return report;
}

}  // namespace rdmakit
