#include "report/owners/owners_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "format/table_writer.hpp"
#include "report/host/counter_metrics.hpp"
#include "report/host/counters_report.hpp"
#include "report/host/port_fields.hpp"
#include "report/owners/owner_fields.hpp"

namespace rdmakit {
namespace {

struct CgroupField {
  const char* name;
  std::optional<uint64_t> CgroupUse::*count;
  const char* help;
};

constexpr std::array<CgroupField, 4> cgroup_fields{{
    {"handles", &CgroupUse::handles, "Open device handles that the rdma cgroup is charged for."},
    {"handle_limit", &CgroupUse::handle_limit, "The tightest limit on those handles."},
    {"objects", &CgroupUse::objects, "Objects that the rdma cgroup is charged for."},
    {"object_limit", &CgroupUse::object_limit, "The tightest limit on those objects."},
}};

/// The host has too many processes to be of interest, so it gives those that hold resources.
std::vector<Pid> listed_pids(const Owner& owner) {
  if (owner.kind != OwnerKind::host) return owner.pids;
  std::set<Pid> holders;
  for (const OwnedDevice& device : owner.devices) holders.insert(device.pids.begin(), device.pids.end());
  return {holders.begin(), holders.end()};
}

std::string spell_pids(const std::vector<Pid>& pids) {
  std::string text;
  for (const Pid pid : pids) text += fmt::format("{}{}", text.empty() ? "" : " ", pid);
  return text;
}

FieldTable<UseRow> columns_of_owners() {
  using Row = const UseRow&;
  const FieldTable<UseRow> scope{
      device_column(),
      {{"scope", Cell::text, In::columns, "exclusive if the device is this owner's alone, else shared"},
       [](Row row) { return row.part != nullptr ? Value(row.part->scope()) : Value(); }}};
  const FieldTable<UseRow> lists{
      {{"netdevs", Cell::elastic, In::csv, "The owner's netdevs on the device"},
       [](Row row) { return row.part != nullptr ? join(row.part->netdevs, " ") : ""; }},
      {{"pids", Cell::elastic, In::csv, "The processes that hold the resources"},
       [](Row row) { return row.part != nullptr ? spell_pids(row.part->pids) : ""; }}};
  FieldTable<UseRow> columns = owner_columns();
  for (const auto& more : {scope, resource_columns(In::csv), lists})
    columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

std::vector<UseRow> rows_of(std::span<const Owner> owners) {
  std::vector<UseRow> rows;
  for (const Owner& owner : owners) {
    if (owner.devices.empty()) rows.push_back({&owner});
    for (const OwnedDevice& part : owner.devices) {
      rows.push_back({&owner, &part.name, part.resources ? &*part.resources : nullptr, &part});
    }
  }
  return rows;
}

/// The devices as rdmastat reads them, by name.
class DeviceIndex {
 public:
  explicit DeviceIndex(const HostSnapshot& host) {
    for (const HostDevice& device : host.devices) devices_[device.name] = &device;
  }
  const HostDevice& operator[](const std::string& name) const {
    const auto found = devices_.find(name);
    return found != devices_.end() ? *found->second : unread_;
  }

 private:
  std::map<std::string_view, const HostDevice*> devices_;
  HostDevice unread_;
};

void write_owned_device(JsonWriter& json, const OwnedDevice& part, const HostDevice* detail) {
  json.member("device", part.name);
  json.member("scope", part.scope());
  write_resources(json, part.resources ? &*part.resources : nullptr);
  json.key("pids").values(part.pids);
  json.key("netdevs").values(part.netdevs);
  if (detail == nullptr) return;
  write_device_counters(json, *detail);
  json.key("ports").objects(detail->ports, [&](const HostPort& port) {
    write_port_link(json, port);
    write_port_counters(json, port);
  });
}

void write_owners_json(JsonWriter& json, const Ownership& ownership, bool detailed) {
  const DeviceIndex devices(ownership.host);
  json.member("netns_mode", to_string(ownership.mode));
  json.key("owners").objects(ownership.owners, [&](const Owner& owner) {
    write_owner_identity(json, &owner);
    json.key("pids").values(listed_pids(owner));
    json.key("netns").values(owner.namespaces);
    json.key("devices").objects(owner.devices, [&](const OwnedDevice& part) {
      write_owned_device(json, part, detailed ? &devices[part.name] : nullptr);
    });
    if (!detailed) return;
    json.key("cgroup").objects(owner.cgroup_use, [&](const CgroupUse& use) {
      json.member("device", use.device);
      for (const CgroupField& field : cgroup_fields) json.member(field.name, use.*field.count);
    });
  });
}

void write_owner_metrics(MetricWriter& metrics, const std::string& prefix, const Ownership& ownership) {
  metrics.gauge(prefix + "_netns_exclusive", "1 if each device is visible in one network namespace only.",
                ownership.mode == NetnsMode::exclusive);
  const DeviceIndex devices(ownership.host);
  std::vector<LabelledResources> resources;
  std::vector<LabelledCounters> own_ports;
  metrics.family(prefix + "_device_info", MetricType::gauge,
                 "1 for each device of each owner, with its scope.");
  for (const UseRow& row : rows_of(ownership.owners)) {
    if (row.part == nullptr) continue;
    const Labels labels = owner_labels(row.owner).add("device", *row.device);
    metrics.sample(labels.with("scope", row.part->scope()), 1);
    resources.push_back({labels, row.resources});
    // A shared device's counters are nobody's own. rdmastat exports them, without an owner.
    if (!row.part->exclusive) continue;
    for (const HostPort& port : devices[*row.device].ports)
      own_ports.push_back({labels.with("port", port.number), &port.counters});
  }
  write_resource_metrics(metrics, prefix, resources);
  write_counter_metrics(metrics, prefix + "_port", own_ports);
  for (const CgroupField& field : cgroup_fields) {
    metrics.family(fmt::format("{}_cgroup_{}", prefix, field.name), MetricType::gauge, field.help);
    for (const Owner& owner : ownership.owners) {
      for (const CgroupUse& use : owner.cgroup_use)
        metrics.sample(owner_labels(&owner).add("device", use.device), use.*field.count);
    }
  }
}

void write_owner_heading(Page& page, const Owner& owner) {
  constexpr size_t indent = 11;
  constexpr size_t most_pids = 24;
  const auto line = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) page.pad_to(2).write(label, Tone::faint).paragraph(text, indent);
  };
  page.write(owner.label(), Tone::strong).end_line();
  line("Kind", fmt::format("{}{}", to_string(owner.kind),
                           owner.record.runtime ? fmt::format(" ({})", *owner.record.runtime) : ""));
  if (owner.kind == OwnerKind::container) {
    if (owner.id != owner.label()) line("Id", owner.id);
    line("Job", owner.job.value_or(""));
  }
  std::vector<Pid> pids = listed_pids(owner);
  const size_t left_out = pids.size() - std::min(pids.size(), most_pids);
  pids.resize(pids.size() - left_out);
  line("PIDs", spell_pids(pids) + (left_out > 0 ? fmt::format(" and {} more", left_out) : ""));
}

void write_cgroup_table(Page& page, const Owner& owner) {
  using Row = const CgroupUse*;
  if (owner.cgroup_use.empty()) return;
  FieldTable<Row> columns{{{"device"}, [](Row use) { return use->device; }}};
  for (const CgroupField& field : cgroup_fields) {
    columns.push_back({{field.name, Cell::number}, [&field](Row use) { return use->*field.count; }});
  }
  page.end_line();
  page.paragraph("rdma cgroup", 0, Tone::strong);
  TableWriter().write(page, make_table(std::move(columns), pointers_to(owner.cgroup_use)), {});
}

void write_ports_of_scope(Page& page, const Owner& owner, const DeviceIndex& devices, bool exclusive,
                          bool every_counter) {
  HostSnapshot own;
  for (const OwnedDevice& part : owner.devices) {
    if (part.exclusive == exclusive && !devices[part.name].ports.empty())
      own.devices.push_back(devices[part.name]);
  }
  if (own.devices.empty()) return;
  page.end_line();
  page.paragraph(exclusive ? "Exclusive ports: no other owner can use these now"
                           : "Shared ports: these count the traffic of all users, not just this owner's",
                 0, exclusive ? Tone::strong : Tone::warning);
  counters_report(own, {.every_counter = every_counter}).prose(page);
}

void write_owner_prose(Page& page, const Owner& owner, const DeviceIndex& devices, bool every_counter) {
  write_owner_heading(page, owner);
  page.end_line();
  if (owner.devices.empty()) {
    page.paragraph("No RDMA device of its own was seen, and no resources or netdev on one.");
  } else {
    TableWriter().write(page, make_table(columns_of_owners(), rows_of({&owner, 1})),
                        {"device,scope,qps,qp_states,cqs,mrs,registered_bytes,netdevs"});
  }
  for (const bool exclusive : {true, false})
    write_ports_of_scope(page, owner, devices, exclusive, every_counter);
  write_cgroup_table(page, owner);
}

Report owners_report(const Ownership& ownership, const std::string& prefix, bool detailed) {
  Report report = ownership_report(ownership);
  report.table = [&ownership] { return make_table(columns_of_owners(), rows_of(ownership.owners)); };
  report.json = [&ownership, detailed](JsonWriter& json) { write_owners_json(json, ownership, detailed); };
  report.metrics = [&ownership, prefix](MetricWriter& metrics) {
    write_owner_metrics(metrics, prefix, ownership);
  };
  return report;
}

}  // namespace

std::vector<ColumnSpec> owner_list_columns() {
  return column_specs(columns_of_owners());
}

Report owner_list_report(const Ownership& ownership) {
  Report report = owners_report(ownership, owner_list_prefix, false);
  if (ownership.owners.empty()) report.notes.emplace_back("no RDMA devices");
  return report;
}

Report owner_detail_report(const Ownership& ownership, bool every_counter) {
  Report report = owners_report(ownership, owner_detail_prefix, true);
  report.prose = [&ownership, every_counter](Page& page) {
    const DeviceIndex devices(ownership.host);
    for (const Owner& owner : ownership.owners) {
      if (&owner != &ownership.owners.front()) page.end_line();
      write_owner_prose(page, owner, devices, every_counter);
    }
  };
  return report;
}

}  // namespace rdmakit
