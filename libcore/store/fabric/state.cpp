#include "store/fabric/state.hpp"

#include <bit>

#include "store/fabric/fields.hpp"
#include "store/fabric/large_json.hpp"
#include "store/fabric/port_row.hpp"
#include "store/fault_json.hpp"

namespace rdmakit {
namespace {

/// A host's state has a book too, and its reader must do without simdjson.
Json tree_of(const JsonValue& value) {
  if (value.type == JsonType::truth) return value.integer != 0;
  if (value.type == JsonType::whole_number) return value.integer;
  if (value.type == JsonType::other_number) return std::bit_cast<double>(value.integer);
  if (value.type == JsonType::text) return value.string;
  if (value.type == JsonType::null) return {};
  Json tree = value.type == JsonType::array ? Json::array() : Json::object();
  for (const JsonValue& child : value.children)
    (tree.is_array() ? tree.emplace_back() : tree[std::string(child.key)]) = tree_of(child);
  return tree;
}

}  // namespace

void write_fabric_state(JsonWriter& json, const FabricState& state, const FaultBook& book) {
  json.member("time", state.last.time ? Value(to_rfc3339(*state.last.time)) : Value());
  write_managers(json, state.last);
  write_fault_book(json.key("book"), book);
  const auto fields = sweep_link_fields() + sweep_counter_fields();
  json.key("ports").objects(sweep_rows(state.last), [&](const SweepRow& row) {
    write_members(json, fields, row);
    write_belonging(json, row.port);
    if (const auto time = row.sample->time; time && time != state.last.time)
      json.member("read_time", to_rfc3339(*time));
    if (row.port->link_downs_due > 0) json.member("link_downs_due", row.port->link_downs_due);
    if (const auto carried = state.carried.find(row.port.id()); carried != state.carried.end())
      write_counters(json.key("carried"), carried->second);
  });
}

SavedFabricState parse_fabric_state(const InputFile& file) {
  FaultBook book;
  FabricState state;
  SweepBuilder builder;
  builder.sweep().whole = false;
  const auto read_port = [&](const JsonValue& row) {
    const PortRef port = read_port_row(builder, row);
    builder.sweep().sample(port).time = row.parsed("read_time", parse_rfc3339);
    if (const JsonValue* due = row.find("link_downs_due"))
      builder.edit(port).link_downs_due = static_cast<uint8_t>(due->integer);
    if (PortSample carried = read_counters(row, "carried"); !carried.empty())
      state.carried[port.id()] = std::move(carried);
  };
  read_large_json(file, {{"ports", read_port}}, [&](const JsonValue& head) {
    if (head.require("ports").type != JsonType::array) throw UsageError("\"ports\" is not an array");
    builder.sweep().time = head.parsed("time", parse_rfc3339);
    builder.sweep().managers = read_subnet_managers(head);
    if (const JsonValue* kept = head.find("book")) book = parse_fault_book(tree_of(*kept));
  });
  state.last = std::move(builder).finish();
  return {std::move(state), std::move(book)};
}

}  // namespace rdmakit
