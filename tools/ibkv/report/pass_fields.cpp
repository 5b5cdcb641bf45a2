#include "ibkv/report/pass_fields.hpp"

namespace rdmakit::kv {
namespace {

using PassField = Field<const Pass*>;

PassField count_field(std::string name, Cell cell, std::string help, uint64_t Tally::*count) {
  return {{std::move(name), cell, In::csv | In::json, std::move(help)},
          [count](const Pass* pass) { return Value(pass->tally.*count); }};
}

PassField fault_field(std::string name, std::string heading, std::string help, uint64_t Tally::*count) {
  PassField field = count_field(std::move(name), Cell::count, std::move(help), count);
  field.spec.uses = In::columns | In::json;
  field.spec.heading = std::move(heading);
  field.tone = [count](const Pass* pass) { return pass->tally.*count > 0 ? Tone::critical : Tone::plain; };
  return field;
}

PassField verb_field(std::string name, std::string help, Verb verb) {
  return {{std::move(name), Cell::count, In::request | In::json, std::move(help)},
          [verb](const Pass* pass) { return Value(pass->tally.by_verb[static_cast<size_t>(verb)]); }};
}

FieldTable<const Pass*> tally_fields() {
  return {
      {{"phase", Cell::text, In::request | In::json, "measured; in JSON also preload or warmup"},
       [](const Pass* pass) { return to_string(pass->phase); }},
      {{"value_size", Cell::number, In::columns | In::json, "Bytes in each value", "SIZE"},
       [](const Pass* pass) { return pass->value_size; }},
      {{"pass", Cell::number, In::columns | In::json, "Number among the passes of this value size"},
       [](const Pass* pass) { return pass->number; }},
      {{"complete", Cell::text, In::csv | In::json, "Whether the pass ran to its end"},
       [](const Pass* pass) { return pass->complete; }},
      {{"settled", Cell::text, In::request | In::json, "With --repeat auto, whether throughput had settled"},
       [](const Pass* pass) { return pass->settled; }},
      {{"ops", Cell::count, In::csv | In::json, "Operations that were answered"},
       [](const Pass* pass) { return pass->tally.ops(); }},
      {{"seconds", Cell::decimal, In::csv | In::json, "From the first request to the last reply"},
       [](const Pass* pass) { return pass->time.count(); }},
      {{"ops_per_second", Cell::count, In::columns | In::json, "Operations per second", "OPS/S"},
       [](const Pass* pass) { return pass->ops_per_second(); }},
      count_field("messages", Cell::count, "Requests and replies", &Tally::messages),
      {{"messages_per_second", Cell::count, In::columns | In::json, "Requests and replies per second",
        "MSG/S"},
       [](const Pass* pass) { return pass->per_second(pass->tally.messages); }},
      count_field("tx_bytes", Cell::bytes, "Bytes in requests", &Tally::tx_bytes),
      count_field("rx_bytes", Cell::bytes, "Bytes in replies", &Tally::rx_bytes),
      {{"bytes_per_second", Cell::bytes, In::columns | In::json, "Bytes per second, both ways together",
        "BYTES/S"},
       [](const Pass* pass) { return pass->per_second(pass->tally.tx_bytes + pass->tally.rx_bytes); }},
      verb_field("sets", "Set operations", Verb::set),
      verb_field("gets", "Get operations", Verb::get),
      verb_field("deletes", "Delete operations", Verb::del),
      verb_field("probes", "Probe operations", Verb::probe),
      count_field("hits", Cell::count, "Gets, deletes and probes that found their key", &Tally::hits),
      count_field("misses", Cell::count, "Gets, deletes and probes that did not", &Tally::misses),
      {{"hit_ratio", Cell::percent, In::columns | In::json,
        "The share of the gets, deletes and probes that found their key", "HIT%"},
       [](const Pass* pass) { return pass->hit_ratio(); }},
      fault_field("errors", "FAILED", "Sets that failed because the store was full", &Tally::errors),
      fault_field("corrupt", "CORRUPT", "Operations with a wrong value or in a damaged message",
                  &Tally::corrupt),
  };
}

/// A column for each percentile, and one JSON object of them all.
FieldTable<const Pass*> round_trip_fields() {
  FieldTable<const Pass*> fields;
  for (const Percentile& percentile : round_trip_percentiles) {
    fields.push_back(
        {{fmt::format("{}_us", percentile.name), Cell::count, percentile.uses, std::string(percentile.help)},
         [&percentile](const Pass* pass) { return round_trip<std::micro>(*pass, percentile); }});
  }
  fields.push_back(
      {.spec = {.name = "round_trip_us", .uses = In::json}, .json = [](JsonWriter& json, const Pass* pass) {
         json.object([&] {
           for (const Percentile& percentile : round_trip_percentiles)
             json.member(percentile.name, round_trip<std::micro>(*pass, percentile));
         });
       }});
  return fields;
}

}  // namespace

FieldTable<const Pass*> pass_fields() {
  return tally_fields() + round_trip_fields();
}

}  // namespace rdmakit::kv
