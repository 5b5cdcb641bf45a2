#include "store/fabric/snapshot.hpp"

#include "store/fabric/fields.hpp"
#include "store/fabric/large_json.hpp"
#include "store/fabric/port_row.hpp"
#include "store/fabric/readings_json.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t newest_snapshot_schema = 1;

constexpr std::array<std::pair<const char*, uint64_t QueryLosses::*>, 4> loss_members{
    {{"sent", &QueryLosses::sent},
     {"lost", &QueryLosses::lost},
     {"agents", &QueryLosses::agents},
     {"tries", &QueryLosses::tries}}};

Gap read_gap(const JsonValue& problem) {
  const auto kind = parse_gap_kind(problem.text("kind"));
  return {.kind = kind.value_or(GapKind::other),
          .guid = problem.parsed("guid", parse_hex),
          .port = problem.number<PortNumber>("port"),
          .attribute = std::string(problem.text("attribute")),
          .reason = std::string(problem.text(kind ? "reason" : "error")),
          .route = std::string(problem.text("route")),
          .lid = problem.number<Lid>("lid"),
          .name = std::string(problem.text("name"))};
}

void read_snapshot_head(Sweep& sweep, const JsonValue& head) {
  if (head.find("state") != nullptr) throw UsageError("this is a state file; give it to --state");
  if (const uint64_t schema = unsigned_of(head.require("schema"), "schema");
      schema > newest_snapshot_schema) {
    throw UsageError("its schema is {}, and this release reads up to {}; upgrade", schema,
                     newest_snapshot_schema);
  }
  if (const JsonValue* ports = head.find("ports"); ports == nullptr || ports->type != JsonType::array) {
    throw UsageError("it has no \"ports\"; a snapshot comes from 'ibfabricerr sweep --json'");
  }
  sweep.host = head.text("host");
  if (head.truth("time_known", true)) sweep.time = head.parsed("time", parse_rfc3339);
  sweep.whole = head.truth("whole_fabric", true);
  sweep.totals = head.truth("totals", false);
  sweep.cabling_is_cached = head.truth("cabling_cached", false);
  sweep.unlisted_clean_ports = head.number<uint32_t>("unlisted_clean_ports").value_or(0);
  sweep.managers = read_subnet_managers(head);
  if (const JsonValue* losses = head.find("losses")) {
    for (const auto& [name, member] : loss_members)
      sweep.losses.*member = losses->number<uint32_t>(name).value_or(0);
  }
  if (const JsonValue* problems = head.find("problems");
      problems != nullptr && problems->type != JsonType::array)
    throw UsageError("\"problems\" is not an array");
  if (!head.truth("complete", true) && sweep.gaps.empty())
    sweep.gaps.push_back({.reason = "the snapshot is incomplete"});
}

}  // namespace

void write_snapshot(JsonWriter& json, const Sweep& sweep) {
  json.member("time_known", sweep.time.has_value());
  json.member("whole_fabric", sweep.whole && sweep.selects_every_port());
  json.member("totals", sweep.totals);
  json.member("cabling_cached", sweep.cabling_is_cached);
  if (sweep.unlisted_clean_ports > 0) json.member("unlisted_clean_ports", sweep.unlisted_clean_ports);
  // Only losses are worth keeping: they say how far the problems can be trusted.
  if (const QueryLosses& losses = sweep.losses; losses.lost > 0) {
    json.key("losses").object([&] {
      for (const auto& [name, member] : loss_members) json.member(name, losses.*member);
    });
  }
  write_managers(json, sweep);
  const auto fields =
      sweep_link_fields() + sweep_byte_fields() + sweep_counter_fields() + sweep_ability_fields();
  const bool is_partitioned = sweep.is_partitioned();
  NodeRef last_node;
  json.key("ports").objects(sweep_rows(sweep), [&](const SweepRow& row) {
    write_members(json, fields, row);
    write_belonging(json, row.port);
    if (const auto table = sweep.partitions.find(row.port.id());
        is_partitioned && table != sweep.partitions.end()) {
      json.key("pkeys").values(table->second.keys);
      if (table->second.is_enforced) json.member("pkeys_enforced", true);
    }
    // Few sources tell it, and a null on every port would only swell the file.
    if (const auto uptime = row.port.node()->uptime_seconds) json.member("uptime_seconds", uptime);
    if (const auto rises = sweep.rises_during_read.find(row.port.id());
        rises != sweep.rises_during_read.end())
      write_counters(json.key("rises_during_read"), rises->second);
    if (!sweep.physical) return;
    if (const PortReadings& readings = readings_of(sweep, row.port); readings != PortReadings())
      write_readings(json.key("phy"), readings);
    const bool is_first_of_node = std::exchange(last_node, row.port.node()) != row.port.node();
    if (is_first_of_node && readings_of(sweep, last_node) != NodeReadings())
      write_readings(json.key("node_phy"), readings_of(sweep, last_node));
  });
}

Sweep parse_snapshot(const InputFile& file) {
  SweepBuilder builder;
  PhysicalLayer physical;
  const auto read_port = [&](const JsonValue& row) {
    const PortRef port = read_port_row(builder, row);
    builder.edit(port.node()).uptime_seconds = row.number<uint64_t>("uptime_seconds");
    if (PortSample rises = read_counters(row, "rises_during_read"); !rises.empty())
      builder.sweep().rises_during_read[port.id()] = std::move(rises);
    if (row.find("pkeys") != nullptr) {
      PartitionTable& table = builder.sweep().partitions[port.id()];
      table.is_enforced = row.truth("pkeys_enforced", false);
      row.for_each("pkeys", [&](const JsonValue& key) {
        table.add(static_cast<PKey>(unsigned_of(key, "pkeys", UINT16_MAX)));
      });
    }
    if (const JsonValue* readings = row.find("phy")) read_readings(*readings, physical.ports[port.id()]);
    if (const JsonValue* readings = row.find("node_phy"))
      read_readings(*readings, physical.nodes[port.node().id()]);
  };
  const auto read_problem = [&](const JsonValue& row) { builder.add_gap(read_gap(row)); };
  read_large_json(file, {{"ports", read_port}, {"problems", read_problem}},
                  [&](const JsonValue& head) { read_snapshot_head(builder.sweep(), head); });
  if (!physical.ports.empty() || !physical.nodes.empty())
    builder.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(physical));
  return std::move(builder).finish();
}

}  // namespace rdmakit
