#include "report/owners/owner_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Calls `use(state, count)` for each state that any QP is in.
template <class Use>
void for_each_qp_state(const Resources& resources, const Use& use) {
  for (size_t state = 0; state < qp_state_names.size(); ++state) {
    if (resources.qps_by_state[state] > 0) use(qp_state_names[state], resources.qps_by_state[state]);
  }
}

std::string spell_qp_states(const Resources& resources) {
  std::vector<std::string> words;
  for_each_qp_state(resources, [&](std::string_view state, uint64_t count) {
    words.push_back(fmt::format("{}={}", state, count));
  });
  return join(words, " ");
}

void write_qp_states(JsonWriter& json, const Resources& resources) {
  json.object([&] {
    for_each_qp_state(resources, [&](std::string_view state, uint64_t count) { json.member(state, count); });
  });
}

void write_qp_state_metrics(MetricWriter& metrics, const std::string& prefix,
                            const std::vector<LabelledResources>& rows) {
  metrics.family(prefix + "_qps_in_state", MetricType::gauge, "Queue pairs in each state that has any.");
  for (const LabelledResources& row : rows) {
    for_each_qp_state(row.resources, [&](std::string_view state, uint64_t count) {
      metrics.sample(row.labels.with("state", state), count);
    });
  }
}

Tone qp_tone(const Resources& resources) {
  constexpr size_t send_queue_error = 5;
  constexpr size_t error = 6;
  static_assert(qp_state_names[send_queue_error] == "sqe" && qp_state_names[error] == "err");
  return resources.qps_by_state[send_queue_error] + resources.qps_by_state[error] > 0 ? Tone::warning
                                                                                      : Tone::plain;
}

Value container_name_of(const Owner& owner) {
  return owner.kind == OwnerKind::container ? Value(owner.record.name.value_or(owner.short_id())) : Value();
}

}  // namespace

FieldTable<Owner> owner_fields() {
  using Row = const Owner&;
  constexpr In data = In::csv | In::json;
  return {
      {{"owner", Cell::elastic, In::table, "The owner, as 'rdmans show' takes it"},
       [](Row owner) { return owner.label(); }},
      {{"kind", Cell::text, data | In::labels, "container, job, netns or host"},
       [](Row owner) { return to_string(owner.kind); }},
      {{"id", Cell::text, data | In::labels, "The container's or job's whole id"},
       [](Row owner) { return owner.id; }},
      {{"name", Cell::text, data, "Its name, or its id if it has none"},
       [](Row owner) { return owner.record.name.value_or(owner.id); }},
      {{.name = "container", .uses = In::labels}, container_name_of},
      {{"runtime", Cell::text, data, "What runs it, such as docker or slurm"},
       [](Row owner) { return owner.record.runtime; }},
      {{"pod", Cell::text, data | In::labels, "The pod that it is part of"},
       [](Row owner) { return owner.record.pod; }},
      {{"namespace", Cell::text, data | In::labels, "That pod's namespace"},
       [](Row owner) { return owner.record.pod_namespace; }},
      {{"job", Cell::text, data | In::labels, "The Slurm job that it is, or is part of"},
       [](Row owner) { return owner.job; }},
      {{"sluid", Cell::text, In::csv_end | In::json, "That job's SLUID, if its cgroup is named so"},
       [](Row owner) { return owner.sluid; }},
  };
}

ColumnSpec device_spec() {
  return {"device", Cell::text, In::columns | In::json | In::labels, "The RDMA device"};
}

FieldTable<Resources> resource_fields(In states) {
  using Row = const Resources&;
  return {
      {{"qps", Cell::number, In::columns | In::json, "Queue pairs"},
       [](Row held) { return held.qps(); },
       qp_tone},
      {{"qp_states", Cell::elastic, states | In::json, "Queue pairs by state, such as rts=8 err=1", "STATES"},
       spell_qp_states,
       qp_tone,
       write_qp_states},
      {{"cqs", Cell::number, In::columns | In::json, "Completion queues"}, [](Row held) { return held.cqs; }},
      {{"mrs", Cell::number, In::columns | In::json, "Memory regions"}, [](Row held) { return held.mrs; }},
      {{"registered_bytes", Cell::bytes, In::columns | In::json,
        "The lengths of the memory regions, added up", "MEMORY"},
       [](Row held) { return held.known_bytes(); }},
      {{"pds", Cell::number, In::csv | In::json, "Protection domains"}, [](Row held) { return held.pds; }},
      {{"contexts", Cell::number, In::csv | In::json, "Times that the device is open"},
       [](Row held) { return held.known_contexts(); }},
  };
}

void write_resource_metrics(MetricWriter& metrics, const std::string& prefix,
                            const std::vector<LabelledResources>& rows) {
  for (const Field<Resources>& field : resource_fields(In::csv)) {
    if (field.spec.name == "qp_states") {
      write_qp_state_metrics(metrics, prefix, rows);
      continue;
    }
    metrics.family(fmt::format("{}_{}", prefix, field.spec.name), MetricType::gauge, field.spec.help + ".");
    for (const LabelledResources& row : rows) metrics.sample(row.labels, field.value(row.resources));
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
