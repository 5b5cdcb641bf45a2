#include "report/owners/processes_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/owners/owners.hpp"
#include "base/text.hpp"
#include "report/owners/owner_fields.hpp"

namespace rdmakit {
namespace {

/// What one process or kernel module holds of one device.
struct ProcessRow {
  const Holding* holding = nullptr;
  const Owner* owner = nullptr;             ///< Null if no holder was found.
  const ProcessDetails* details = nullptr;  ///< Null unless the holder is a process.
};

/// A kernel module is in brackets, as ps has kernel threads.
Value command_of(const ProcessRow& row) {
  if (!row.holding->kernel_module.empty()) return fmt::format("[{}]", row.holding->kernel_module);
  return row.details != nullptr ? Value(row.details->command) : Value();
}

FieldTable<ProcessRow> process_owner_fields() {
  return fields_of_optional_part<ProcessRow>(owner_fields(), [](const ProcessRow& row) { return row.owner; });
}

FieldTable<ProcessRow> process_fields() {
  using Row = const ProcessRow&;
  constexpr In everywhere = In::columns | In::json | In::labels;
  const FieldTable<ProcessRow> process{
      {{"pid", Cell::number, everywhere, "The process; none for the kernel"},
       [](Row row) { return row.holding->pid; }},
      {{"command", Cell::elastic, everywhere, "Its command, or the kernel's [module]"}, command_of},
      {{"uid", Cell::number, In::csv | In::json, "Its user"},
       [](Row row) { return row.details != nullptr ? Value(row.details->uid) : Value(); }},
  };
  const FieldTable<ProcessRow> device{{device_spec(), [](Row row) { return row.holding->device; }}};
  return process + process_owner_fields() + device +
         fields_of_part<ProcessRow>(resource_fields_of<Holding>(In::columns),
                                    [](Row row) -> const Holding& { return *row.holding; });
}

/// By pid and then device, with the kernel's last.
std::vector<ProcessRow> process_rows(const Ownership& ownership) {
  const auto by_pid = owners_by_pid(ownership.owners);
  const auto kernel = std::find_if(ownership.owners.begin(), ownership.owners.end(), [](const Owner& owner) {
    return owner.kind == OwnerKind::host && owner.id == kernel_owner_id;
  });
  std::vector<ProcessRow> rows;
  for (const Holding& holding : ownership.holdings) {
    ProcessRow row{&holding};
    if (holding.pid) {
      row.owner = &ownership.owners[by_pid.at(*holding.pid)];
      row.details = &ownership.holders.at(*holding.pid);
    } else if (!holding.unattributed()) {
      row.owner = &*kernel;
    }
    rows.push_back(row);
  }
  std::sort(rows.begin(), rows.end(), [](const ProcessRow& a, const ProcessRow& b) {
    const auto holder = [](const Holding& holding) {
      return std::tuple(!holding.pid, holding.pid, std::string_view(holding.kernel_module));
    };
    if (holder(*a.holding) != holder(*b.holding)) return holder(*a.holding) < holder(*b.holding);
    return natural_less(a.holding->device, b.holding->device);
  });
  return rows;
}

}  // namespace

std::vector<ColumnSpec> process_columns() {
  return column_specs(process_fields());
}

Report processes_report(const Ownership& ownership) {
  Report report = ownership_report(ownership);
  if (ownership.holdings.empty()) report.notes.emplace_back("no process holds RDMA resources");
  report.table = [&ownership] { return make_table(process_fields(), process_rows(ownership)); };
  report.json = [&ownership](JsonWriter& json) {
    json.member("netns_mode", to_string(ownership.mode));
    write_objects(json.key("processes"), process_fields(), process_rows(ownership));
  };
  report.metrics = [&ownership](MetricWriter& metrics) {
    const auto fields = process_owner_fields() + pick_fields(process_fields(), {"pid", "command", "device"});
    std::vector<LabelledResources> labelled;
    for (const ProcessRow& row : process_rows(ownership)) {
      if (row.holding->resources) labelled.push_back({labels_of(fields, row), *row.holding->resources});
    }
    write_resource_metrics(metrics, "rdma_process", labelled);
  };
  return report;
}

}  // namespace rdmakit
