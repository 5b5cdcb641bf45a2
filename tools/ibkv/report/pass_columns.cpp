#include "ibkv/report/pass_columns.hpp"

namespace rdmakit::kv {
namespace {

using PassColumn = Field<const Pass*>;

PassColumn count_column(std::string name, Cell cell, std::string help, uint64_t Tally::*count) {
  return {{std::move(name), cell, In::csv, std::move(help)},
          [count](const Pass* pass) { return Value(pass->tally.*count); }};
}

PassColumn fault_column(std::string name, std::string help, uint64_t Tally::*count) {
  PassColumn column = count_column(std::move(name), Cell::count, std::move(help), count);
  column.spec.uses = In::columns;
  column.tone = [count](const Pass* pass) { return pass->tally.*count > 0 ? Tone::critical : Tone::plain; };
  return column;
}

PassColumn verb_column(std::string name, std::string help, Verb verb) {
  return {{std::move(name), Cell::count, In::request, std::move(help)},
          [verb](const Pass* pass) { return Value(pass->tally.by_verb[static_cast<size_t>(verb)]); }};
}

/// The columns that are also members of a pass's JSON object.
FieldTable<const Pass*> flat_columns() {
  return {
      {{"phase", Cell::text, In::request, "measured; in JSON also preload or warmup"},
       [](const Pass* pass) { return to_string(pass->phase); }},
      {{"value_size", Cell::number, In::columns, "Bytes in each value", "SIZE"},
       [](const Pass* pass) { return pass->value_size; }},
      {{"pass", Cell::number, In::columns, "Number among the passes of this value size"},
       [](const Pass* pass) { return pass->number; }},
      {{"complete", Cell::text, In::csv, "Whether the pass ran to its end"},
       [](const Pass* pass) { return pass->complete; }},
      {{"settled", Cell::text, In::request, "With --repeat auto, whether throughput had settled"},
       [](const Pass* pass) { return pass->settled; }},
      {{"ops", Cell::count, In::csv, "Operations that were answered"},
       [](const Pass* pass) { return pass->tally.ops(); }},
      {{"seconds", Cell::decimal, In::csv, "From the first request to the last reply"},
       [](const Pass* pass) { return pass->time.count(); }},
      {{"ops_per_second", Cell::count, In::columns, "Operations per second", "OPS/S"},
       [](const Pass* pass) { return pass->ops_per_second(); }},
      count_column("messages", Cell::count, "Requests and replies", &Tally::messages),
      {{"messages_per_second", Cell::count, In::columns, "Requests and replies per second", "MSG/S"},
       [](const Pass* pass) { return pass->per_second(pass->tally.messages); }},
      count_column("tx_bytes", Cell::bytes, "Bytes in requests", &Tally::tx_bytes),
      count_column("rx_bytes", Cell::bytes, "Bytes in replies", &Tally::rx_bytes),
      {{"bytes_per_second", Cell::bytes, In::columns, "Bytes per second, both ways together", "BYTES/S"},
       [](const Pass* pass) { return pass->per_second(pass->tally.tx_bytes + pass->tally.rx_bytes); }},
      verb_column("sets", "Set operations", Verb::set),
      verb_column("gets", "Get operations", Verb::get),
      verb_column("deletes", "Delete operations", Verb::del),
      verb_column("probes", "Probe operations", Verb::probe),
      count_column("hits", Cell::count, "Gets, deletes and probes that found their key", &Tally::hits),
      count_column("misses", Cell::count, "Gets, deletes and probes that did not", &Tally::misses),
      {{"hit_ratio", Cell::percent, In::columns, "Hits, of hits and misses together", "HIT%"},
       [](const Pass* pass) { return pass->hit_ratio(); }},
      fault_column("errors", "Sets that found the store full", &Tally::errors),
      fault_column("corrupt", "Operations with a wrong value or in a damaged message", &Tally::corrupt),
  };
}

}  // namespace

FieldTable<const Pass*> pass_columns() {
  FieldTable<const Pass*> columns = flat_columns();
  for (const Percentile& percentile : round_trip_percentiles) {
    columns.push_back(
        {{fmt::format("{}_us", percentile.name), Cell::count, percentile.uses, std::string(percentile.help)},
         [&percentile](const Pass* pass) { return round_trip<std::micro>(*pass, percentile); }});
  }
  return columns;
}

void write_passes(JsonWriter& json, const std::vector<Pass>& passes) {
  const FieldTable<const Pass*> columns = flat_columns();
  json.objects(passes, [&](const Pass& pass) {
    for (const PassColumn& column : columns) json.member(column.spec.name, column.value(&pass));
    json.key("round_trip_us").object([&] {
      for (const Percentile& percentile : round_trip_percentiles)
        json.member(percentile.name, round_trip<std::micro>(pass, percentile));
    });
  });
}

}  // namespace rdmakit::kv
