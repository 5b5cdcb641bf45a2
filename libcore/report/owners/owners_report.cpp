#include "report/owners/owners_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "format/list_fields.hpp"
#include "format/table_writer.hpp"
#include "report/host/counter_metrics.hpp"
#include "report/host/counters_report.hpp"
#include "report/host/port_fields.hpp"
#include "report/owners/owner_fields.hpp"

namespace rdmakit {
namespace {

FieldTable<const CgroupUse*> cgroup_fields() {
  using Row = const CgroupUse*;
  constexpr In uses = In::columns | In::json;
  return {
      {device_spec(), [](Row use) { return use->device; }},
      {{"handles", Cell::number, uses, "Open device handles that the rdma cgroup is charged for"},
       [](Row use) { return use->handles; }},
      {{"handle_limit", Cell::number, uses, "The tightest limit on those handles"},
       [](Row use) { return use->handle_limit; }},
      {{"objects", Cell::number, uses, "Objects that the rdma cgroup is charged for"},
       [](Row use) { return use->objects; }},
      {{"object_limit", Cell::number, uses, "The tightest limit on those objects"},
       [](Row use) { return use->object_limit; }},
  };
}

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

FieldTable<OwnedDevice> owned_device_fields() {
  using Row = const OwnedDevice&;
  const FieldTable<OwnedDevice> identity{
      {device_spec(), [](Row part) { return part.name; }},
      {{"scope", Cell::text, In::columns | In::json | In::labels,
        "exclusive if the device is this owner's alone, else shared"},
       [](Row part) { return part.scope(); }},
  };
  const FieldTable<OwnedDevice> lists{
      list_field<OwnedDevice>(
          {"pids", Cell::elastic, In::csv | In::json, "The processes that hold the resources"},
          [](Row part) { return part.pids; }, spell_pids),
      words_field<OwnedDevice>(
          {"netdevs", Cell::elastic, In::csv | In::json, "The owner's netdevs on the device"},
          [](Row part) { return part.netdevs; }),
  };
  return identity + resource_fields_of<OwnedDevice>(In::csv) + lists;
}

/// An owner with one of its devices.
struct OwnerRow {
  const Owner* owner = nullptr;
  const OwnedDevice* part = nullptr;  ///< Null for an owner that has none.
};

FieldTable<OwnerRow> owner_row_fields(const FieldTable<OwnedDevice>& of_device = owned_device_fields()) {
  return fields_of_part<OwnerRow>(owner_fields(),
                                  [](const OwnerRow& row) -> const Owner& { return *row.owner; }) +
         fields_of_optional_part<OwnerRow>(of_device, [](const OwnerRow& row) { return row.part; });
}

FieldTable<OwnerRow> columns_of_owners() {
  auto columns = owner_row_fields();
  // CSV has netdevs before pids, and scripts may count its columns.
  std::iter_swap(columns.end() - 2, columns.end() - 1);
  return columns;
}

std::vector<OwnerRow> rows_of(std::span<const Owner> owners) {
  std::vector<OwnerRow> rows;
  for (const Owner& owner : owners) {
    if (owner.devices.empty()) rows.push_back({&owner});
    for (const OwnedDevice& part : owner.devices) rows.push_back({&owner, &part});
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

/// What `rdmans show` adds to each device: its counters and its ports.
FieldTable<OwnedDevice> device_detail_fields(const DeviceIndex& devices) {
  FieldTable<HostDevice> fields = device_counter_fields();
  fields.push_back({.spec = {.name = "ports", .uses = In::json},
                    .json = [of_port = port_link_fields() + port_counter_fields()](JsonWriter& json,
                                                                                   const HostDevice& device) {
                      write_objects(json, of_port, device.ports);
                    }});
  return fields_of_part<OwnedDevice>(
      fields, [&devices](const OwnedDevice& part) -> const HostDevice& { return devices[part.name]; });
}

void write_owners_json(JsonWriter& json, const Ownership& ownership, bool detailed) {
  const DeviceIndex devices(ownership.host);
  const auto of_owner = owner_fields();
  const auto of_device =
      detailed ? owned_device_fields() + device_detail_fields(devices) : owned_device_fields();
  json.member("netns_mode", to_string(ownership.mode));
  json.key("owners").objects(ownership.owners, [&](const Owner& owner) {
    write_members(json, of_owner, owner);
    json.key("pids").values(listed_pids(owner));
    json.key("netns").values(owner.namespaces);
    write_objects(json.key("devices"), of_device, owner.devices);
    if (detailed) write_objects(json.key("cgroup"), cgroup_fields(), pointers_to(owner.cgroup_use));
  });
}

void write_cgroup_metrics(MetricWriter& metrics, const std::string& prefix,
                          const std::vector<Owner>& owners) {
  const auto of_owner = owner_fields();
  for (const auto& field : cgroup_fields()) {
    if (field.spec.is_in(In::labels)) continue;
    metrics.family(fmt::format("{}_cgroup_{}", prefix, field.spec.name), MetricType::gauge,
                   field.spec.help + ".");
    for (const Owner& owner : owners) {
      for (const CgroupUse& use : owner.cgroup_use)
        metrics.sample(labels_of(of_owner, owner).add("device", use.device), field.value(&use));
    }
  }
}

void write_owner_metrics(MetricWriter& metrics, const std::string& prefix, const Ownership& ownership) {
  metrics.gauge(prefix + "_netns_exclusive", "1 if each device is visible in one network namespace only.",
                ownership.mode == NetnsMode::exclusive);
  const DeviceIndex devices(ownership.host);
  const auto with_scope = owner_row_fields();
  const auto without_scope = owner_row_fields(pick_fields(owned_device_fields(), {"device"}));
  std::vector<LabelledResources> resources;
  std::vector<LabelledCounters> own_ports;
  metrics.family(prefix + "_device_info", MetricType::gauge,
                 "1 for each device of each owner, with its scope.");
  for (const OwnerRow& row : rows_of(ownership.owners)) {
    if (row.part == nullptr) continue;
    metrics.sample(labels_of(with_scope, row), 1);
    const Labels labels = labels_of(without_scope, row);
    if (row.part->resources) resources.push_back({labels, *row.part->resources});
    // A shared device's counters are nobody's own. rdmastat exports them, without an owner.
    if (!row.part->exclusive) continue;
    for (const HostPort& port : devices[row.part->name].ports)
      own_ports.push_back({labels.with("port", port.number), &port.counters});
  }
  write_resource_metrics(metrics, prefix, resources);
  write_counter_metrics(metrics, prefix + "_port", own_ports);
  write_cgroup_metrics(metrics, prefix, ownership.owners);
}

void write_owner_heading(Page& page, const Owner& owner) {
  constexpr size_t most_pids = 24;
  page.write(owner.label(), Tone::strong).end_line();
  page.labelled("Kind", fmt::format("{}{}", to_string(owner.kind),
                                    owner.record.runtime ? fmt::format(" ({})", *owner.record.runtime) : ""));
  if (owner.kind == OwnerKind::container) {
    if (owner.id != owner.label()) page.labelled("Id", owner.id);
    page.labelled("Job", owner.job.value_or(""));
  }
  std::vector<Pid> pids = listed_pids(owner);
  const size_t left_out = pids.size() - std::min(pids.size(), most_pids);
  pids.resize(pids.size() - left_out);
  page.labelled("PIDs", spell_pids(pids) + (left_out > 0 ? fmt::format(" and {} more", left_out) : ""));
}

void write_cgroup_table(Page& page, const Owner& owner) {
  if (owner.cgroup_use.empty()) return;
  page.end_line();
  page.paragraph("rdma cgroup", 0, Tone::strong);
  TableWriter().write(page, make_table(cgroup_fields(), pointers_to(owner.cgroup_use)), {});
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
