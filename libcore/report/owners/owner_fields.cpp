#include "report/owners/owner_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct IdentityField {
  const char* name;
  const char* help;
  Value (*value)(const Owner&);
};

constexpr std::array<IdentityField, 7> identity_fields{{
    {"kind", "container, job, netns or host",
     [](const Owner& owner) { return Value(to_string(owner.kind)); }},
    {"id", "The container's or job's whole id", [](const Owner& owner) { return Value(owner.id); }},
    {"name", "Its name, or its id if it has none",
     [](const Owner& owner) { return Value(owner.record.name.value_or(owner.id)); }},
    {"runtime", "What runs it, such as docker or slurm",
     [](const Owner& owner) { return Value(owner.record.runtime); }},
    {"pod", "The pod that it is part of", [](const Owner& owner) { return Value(owner.record.pod); }},
    {"namespace", "That pod's namespace",
     [](const Owner& owner) { return Value(owner.record.pod_namespace); }},
    {"job", "The Slurm job that it is, or is part of", [](const Owner& owner) { return Value(owner.job); }},
}};

struct ResourceField {
  const char* name;
  uint64_t Resources::*count;
  Cell cell;
  In uses;
  const char* help;
  const char* heading = "";
};

constexpr std::array<ResourceField, 5> resource_fields{{
    {"cqs", &Resources::cqs, Cell::number, In::columns, "Completion queues"},
    {"mrs", &Resources::mrs, Cell::number, In::columns, "Memory regions"},
    {"registered_bytes", &Resources::registered_bytes, Cell::bytes, In::columns,
     "The lengths of the memory regions, added up", "MEMORY"},
    {"pds", &Resources::pds, Cell::number, In::csv, "Protection domains"},
    {"contexts", &Resources::contexts, Cell::number, In::csv, "Times that the device is open"},
}};

Value identity_value(const IdentityField& field, const Owner* owner) {
  return owner != nullptr ? field.value(*owner) : Value();
}

Value resource_value(const ResourceField& field, const Resources* resources) {
  return resources != nullptr ? Value(resources->*field.count) : Value();
}

Value qp_count(const Resources* resources) {
  return resources != nullptr ? Value(resources->qps()) : Value();
}

std::string spell_qp_states(const Resources& resources) {
  std::vector<std::string> words;
  for (size_t state = 0; state < qp_state_names.size(); ++state) {
    const uint64_t count = resources.qps_by_state[state];
    if (count > 0) words.push_back(fmt::format("{}={}", qp_state_names[state], count));
  }
  return join(words, " ");
}

bool has_broken_qps(const Resources* resources) {
  constexpr size_t send_queue_error = 5;
  constexpr size_t error = 6;
  static_assert(qp_state_names[send_queue_error] == "sqe" && qp_state_names[error] == "err");
  return resources != nullptr &&
         resources->qps_by_state[send_queue_error] + resources->qps_by_state[error] > 0;
}

}  // namespace

FieldTable<UseRow> owner_columns() {
  FieldTable<UseRow> columns{
      {{"owner", Cell::elastic, In::table, "The owner, as 'rdmans show' takes it"},
       [](const UseRow& row) { return row.owner != nullptr ? Value(row.owner->label()) : Value(); }}};
  for (const IdentityField& field : identity_fields) {
    columns.push_back({{field.name, Cell::text, In::csv, field.help},
                       [&field](const UseRow& row) { return identity_value(field, row.owner); }});
  }
  return columns;
}

Field<UseRow> device_column() {
  return {{"device", Cell::text, In::columns, "The RDMA device"},
          [](const UseRow& row) { return row.device != nullptr ? Value(*row.device) : Value(); }};
}

FieldTable<UseRow> resource_columns(In states) {
  using Row = const UseRow&;
  const auto tone = [](Row row) { return has_broken_qps(row.resources) ? Tone::warning : Tone::plain; };
  FieldTable<UseRow> columns{
      {{"qps", Cell::number, In::columns, "Queue pairs"},
       [](Row row) { return qp_count(row.resources); },
       tone},
      {{"qp_states", Cell::elastic, states, "Queue pairs by state, such as rts=8 err=1", "STATES"},
       [](Row row) { return row.resources != nullptr ? Value(spell_qp_states(*row.resources)) : Value(); },
       tone},
  };
  for (const ResourceField& field : resource_fields) {
    columns.push_back({{field.name, field.cell, field.uses, field.help, field.heading},
                       [&field](Row row) { return resource_value(field, row.resources); }});
  }
  return columns;
}

void write_owner_identity(JsonWriter& json, const Owner* owner) {
  for (const IdentityField& field : identity_fields) json.member(field.name, identity_value(field, owner));
}

void write_resources(JsonWriter& json, const Resources* resources) {
  json.member("qps", qp_count(resources));
  json.key("qp_states");
  if (resources == nullptr) {
    json.value({});
  } else {
    json.object([&] {
      for (size_t state = 0; state < qp_state_names.size(); ++state) {
        if (resources->qps_by_state[state] > 0)
          json.member(qp_state_names[state], resources->qps_by_state[state]);
      }
    });
  }
  for (const ResourceField& field : resource_fields)
    json.member(field.name, resource_value(field, resources));
}

Labels owner_labels(const Owner* owner) {
  if (owner == nullptr) return {};
  const bool container = owner->kind == OwnerKind::container;
  return {{"kind", to_string(owner->kind)},
          {"id", owner->id},
          {"container", container ? Value(owner->record.name.value_or(owner->short_id())) : Value()},
          {"pod", owner->record.pod},
          {"namespace", owner->record.pod_namespace},
          {"job", owner->job}};
}

void write_resource_metrics(MetricWriter& metrics, const std::string& prefix,
                            const std::vector<LabelledResources>& rows) {
  metrics.family(prefix + "_qps", MetricType::gauge, "Queue pairs.");
  for (const LabelledResources& row : rows) metrics.sample(row.labels, qp_count(row.resources));
  metrics.family(prefix + "_qps_in_state", MetricType::gauge, "Queue pairs in each state that has any.");
  for (const LabelledResources& row : rows) {
    for (size_t state = 0; state < qp_state_names.size() && row.resources != nullptr; ++state) {
      const uint64_t count = row.resources->qps_by_state[state];
      if (count > 0) metrics.sample(row.labels.with("state", qp_state_names[state]), count);
    }
  }
  for (const ResourceField& field : resource_fields) {
    metrics.family(fmt::format("{}_{}", prefix, field.name), MetricType::gauge,
                   fmt::format("{}.", field.help));
    for (const LabelledResources& row : rows)
      metrics.sample(row.labels, resource_value(field, row.resources));
  }
}

Report ownership_report(const Ownership& ownership) {
  Report report{
      .problems = ownership.host.problems, .host = ownership.host.host, .time = ownership.host.time};
  const auto uncounted = [](const Holding& holding) { return !holding.resources; };
  if (std::any_of(ownership.holdings.begin(), ownership.holdings.end(), uncounted)) {
    report.notes.emplace_back("without netlink, open device files show who uses a device, but not how much");
  }
  return report;
}

}  // namespace rdmakit
