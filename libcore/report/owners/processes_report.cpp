#include "report/owners/processes_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/owners/owners.hpp"
#include "base/text.hpp"
#include "report/owners/owner_fields.hpp"

namespace rdmakit {
namespace {

/// A kernel module is in brackets, as ps has kernel threads.
Value command_of(const UseRow& row) {
  if (!row.holding->kernel_module.empty()) return fmt::format("[{}]", row.holding->kernel_module);
  return row.details != nullptr ? Value(row.details->command) : Value();
}

Value uid_of(const UseRow& row) {
  return row.details != nullptr ? Value(row.details->uid) : Value();
}

FieldTable<UseRow> columns_of_processes() {
  FieldTable<UseRow> columns{
      {{"pid", Cell::number, In::columns, "The process; none for the kernel"},
       [](const UseRow& row) { return row.holding->pid; }},
      {{"command", Cell::elastic, In::columns, "Its command, or the kernel's [module]"}, command_of},
      {{"uid", Cell::number, In::csv, "Its user"}, uid_of},
  };
  for (const auto& more : {owner_columns(), {device_column()}, resource_columns(In::columns)}) {
    columns.insert(columns.end(), more.begin(), more.end());
  }
  return columns;
}

/// By pid and then device, with the kernel's last.
std::vector<UseRow> process_rows(const Ownership& ownership) {
  const auto by_pid = owners_by_pid(ownership.owners);
  const auto kernel = std::find_if(ownership.owners.begin(), ownership.owners.end(), [](const Owner& owner) {
    return owner.kind == OwnerKind::host && owner.id == kernel_owner_id;
  });
  std::vector<UseRow> rows;
  for (const Holding& holding : ownership.holdings) {
    UseRow row{.device = &holding.device,
               .resources = holding.resources ? &*holding.resources : nullptr,
               .holding = &holding};
    if (holding.pid) {
      row.owner = &ownership.owners[by_pid.at(*holding.pid)];
      row.details = &ownership.holders.at(*holding.pid);
    } else if (!holding.unattributed()) {
      row.owner = &*kernel;
    }
    rows.push_back(row);
  }
  std::sort(rows.begin(), rows.end(), [](const UseRow& a, const UseRow& b) {
    const auto holder = [](const Holding& holding) {
      return std::tuple(!holding.pid, holding.pid, std::string_view(holding.kernel_module));
    };
    if (holder(*a.holding) != holder(*b.holding)) return holder(*a.holding) < holder(*b.holding);
    return natural_less(*a.device, *b.device);
  });
  return rows;
}

}  // namespace

std::vector<ColumnSpec> process_columns() {
  return column_specs(columns_of_processes());
}

Report processes_report(const Ownership& ownership) {
  Report report = ownership_report(ownership);
  if (ownership.holdings.empty()) report.notes.emplace_back("no process holds RDMA resources");
  report.table = [&ownership] { return make_table(columns_of_processes(), process_rows(ownership)); };
  report.json = [&ownership](JsonWriter& json) {
    json.member("netns_mode", to_string(ownership.mode));
    json.key("processes").objects(process_rows(ownership), [&](const UseRow& row) {
      json.member("pid", row.holding->pid);
      json.member("command", command_of(row));
      json.member("uid", uid_of(row));
      write_owner_identity(json, row.owner);
      json.member("device", *row.device);
      write_resources(json, row.resources);
    });
  };
  report.metrics = [&ownership](MetricWriter& metrics) {
    std::vector<LabelledResources> labelled;
    for (const UseRow& row : process_rows(ownership)) {
      Labels labels = owner_labels(row.owner);
      labels.add("pid", row.holding->pid).add("command", command_of(row)).add("device", *row.device);
      labelled.push_back({labels, row.resources});
    }
    write_resource_metrics(metrics, "rdma_process", labelled);
  };
  return report;
}

}  // namespace rdmakit
