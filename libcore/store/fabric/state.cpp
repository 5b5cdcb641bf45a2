#include "store/fabric/state.hpp"

#include "store/fabric/fields.hpp"
#include "store/fabric/large_json.hpp"
#include "store/fabric/port_row.hpp"

namespace rdmakit {

void write_fabric_state(JsonWriter& json, const FabricState& state) {
  json.member("time", state.last.time ? Value(to_rfc3339(*state.last.time)) : Value());
  write_managers(json, state.last);
  const auto fields = sweep_link_fields() + sweep_counter_fields();
  json.key("ports").objects(sweep_rows(state.last), [&](const SweepRow& row) {
    write_members(json, fields, row);
    if (const auto time = row.sample->time; time && time != state.last.time)
      json.member("read_time", to_rfc3339(*time));
    if (const auto carried = state.carried.find(row.port.id()); carried != state.carried.end())
      write_counters(json.key("carried"), carried->second);
  });
}

FabricState parse_fabric_state(const InputFile& file) {
  FabricState state;
  SweepBuilder builder;
  builder.sweep().whole = false;
  const auto read_port = [&](const JsonValue& row) {
    const PortRef port = read_port_row(builder, row);
    builder.sweep().sample(port).time = row.parsed("read_time", parse_rfc3339);
    if (PortSample carried = read_counters(row, "carried"); !carried.empty())
      state.carried[port.id()] = std::move(carried);
  };
  read_large_json(file, {{"ports", read_port}}, [&](const JsonValue& head) {
    if (head.require("ports").type != JsonType::array) throw UsageError("\"ports\" is not an array");
    builder.sweep().time = head.parsed("time", parse_rfc3339);
    builder.sweep().managers = read_subnet_managers(head);
  });
  state.last = std::move(builder).finish();
  return state;
}

}  // namespace rdmakit
