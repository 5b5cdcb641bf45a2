#include "store/fabric/state.hpp"

#include "fields/fabric.hpp"
#include "store/fabric/port_row.hpp"
#include "store/json_members.hpp"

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
  const Json head = parse_json(file, "ports", [&](const Json& row) {
    const PortRef port = read_port_row(builder, row);
    builder.sweep().sample(port).time = parsed_in(row, "read_time", parse_rfc3339);
    if (PortSample carried = read_counters(row, "carried"); !carried.empty())
      state.carried[port.id()] = std::move(carried);
  });
  naming_the_file(file, [&] {
    if (!required_member(head, "ports").is_array()) throw UsageError("\"ports\" is not an array");
    builder.sweep().time = parsed_in(head, "time", parse_rfc3339);
    builder.sweep().managers = read_subnet_managers(head);
  });
  state.last = std::move(builder).finish();
  return state;
}

}  // namespace rdmakit
