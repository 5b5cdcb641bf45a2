#include "store/fabric/snapshot.hpp"

#include "fields/fabric.hpp"
#include "store/fabric/port_row.hpp"
#include "store/json_members.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t newest_snapshot_schema = 1;

constexpr std::array<std::pair<const char*, uint64_t QueryLosses::*>, 4> loss_members{
    {{"sent", &QueryLosses::sent},
     {"lost", &QueryLosses::lost},
     {"agents", &QueryLosses::agents},
     {"tries", &QueryLosses::tries}}};

Gap read_gap(const Json& problem) {
  const auto kind = parse_gap_kind(text_in(problem, "kind"));
  return {.kind = kind.value_or(GapKind::other),
          .guid = parsed_in(problem, "guid", parse_hex),
          .port = number_in<PortNumber>(problem, "port"),
          .attribute = text_in(problem, "attribute"),
          .reason = text_in(problem, kind ? "reason" : "error"),
          .route = text_in(problem, "route"),
          .lid = number_in<Lid>(problem, "lid"),
          .name = text_in(problem, "name")};
}

void read_snapshot_head(SweepBuilder& builder, const Json& head) {
  if (optional_member(head, "state") != nullptr) throw UsageError("this is a state file; give it to --state");
  if (const uint64_t schema = as_unsigned(required_member(head, "schema"), "schema");
      schema > newest_snapshot_schema) {
    throw UsageError("its schema is {}, and this release reads up to {}; upgrade", schema,
                     newest_snapshot_schema);
  }
  if (optional_member(head, "ports") == nullptr || !head["ports"].is_array()) {
    throw UsageError("it has no \"ports\"; a snapshot comes from 'ibfabricerr sweep --json'");
  }
  Sweep& sweep = builder.sweep();
  sweep.host = text_in(head, "host");
  if (truth_in(head, "time_known", true)) sweep.time = parsed_in(head, "time", parse_rfc3339);
  sweep.whole = truth_in(head, "whole_fabric", true);
  sweep.totals = truth_in(head, "totals", false);
  sweep.cabling_is_cached = truth_in(head, "cabling_cached", false);
  sweep.managers = read_subnet_managers(head);
  if (const Json* losses = optional_member(head, "losses")) {
    for (const auto& [name, member] : loss_members)
      sweep.losses.*member = number_in<uint32_t>(*losses, name).value_or(0);
  }
  for_each_in(head, "problems", [&](const Json& problem) { sweep.gaps.push_back(read_gap(problem)); });
  if (!truth_in(head, "complete", true) && sweep.gaps.empty())
    sweep.gaps.push_back({.reason = "the snapshot is incomplete"});
}

}  // namespace

void write_snapshot(JsonWriter& json, const Sweep& sweep) {
  json.member("time_known", sweep.time.has_value());
  json.member("whole_fabric", sweep.whole && sweep.selected.size() == sweep.topology->port_count());
  json.member("totals", sweep.totals);
  json.member("cabling_cached", sweep.cabling_is_cached);
  // Only losses are worth keeping: they say how far the problems can be trusted.
  if (const QueryLosses& losses = sweep.losses; losses.lost > 0) {
    json.key("losses").object([&] {
      for (const auto& [name, member] : loss_members) json.member(name, losses.*member);
    });
  }
  write_managers(json, sweep);
  const auto fields =
      sweep_link_fields() + sweep_byte_fields() + sweep_counter_fields() + sweep_ability_fields();
  json.key("ports").objects(sweep_rows(sweep), [&](const SweepRow& row) {
    write_members(json, fields, row);
    // Few sources tell it, and a null on every port would only swell the file.
    if (const auto uptime = row.port.node()->uptime_seconds) json.member("uptime_seconds", uptime);
  });
}

Sweep parse_snapshot(const InputFile& file) {
  SweepBuilder builder;
  const Json head = parse_json(file, "ports", [&](const Json& row) {
    builder.edit(read_port_row(builder, row).node()).uptime_seconds =
        number_in<uint64_t>(row, "uptime_seconds");
  });
  naming_the_file(file, [&] { read_snapshot_head(builder, head); });
  return std::move(builder).finish();
}

}  // namespace rdmakit
