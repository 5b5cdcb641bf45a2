#include "report/host/gids_report.hpp"

#include <fmt/format.h>

#include "analysis/host/nccl_choice.hpp"
#include "report/host/port_fields.hpp"

namespace rdmakit {
namespace {

struct GidRow {
  const HostPort* port = nullptr;
  const GidEntry* gid = nullptr;
  bool preferred = false;
};

/// The kernel has one name for InfiniBand's type and RoCE v1, and gives it to every other kind of port too.
Value gid_type_of(const GidRow& row) {
  if (row.port->is_infiniband()) return "InfiniBand";
  if (row.port->is_iwarp) return "iWARP";
  const auto version = row.gid->roce_version();
  return version && row.port->is_roce() ? Value(fmt::format("RoCE v{}", *version)) : Value();
}

FieldTable<GidRow> gid_fields() {
  using Row = const GidRow&;
  constexpr In everywhere = In::columns | In::json | In::labels;
  constexpr In for_programs = In::csv | In::json | In::labels;
  return {
      {{"device", Cell::elastic, everywhere, "The device's name"}, [](Row row) { return row.port->device; }},
      {{"port", Cell::number, everywhere, "The port's number"}, [](Row row) { return row.port->number; }},
      {{"index", Cell::number, everywhere, "What NCCL_IB_GID_INDEX and perftest's -x take"},
       [](Row row) { return row.gid->index; }},
      {{"short_gid", Cell::text, In::table, "The GID, written as an IP address", "GID"},
       [](Row row) { return row.gid->short_text; }},
      {{"gid", Cell::text, for_programs, "The GID in full", "FULL GID"},
       [](Row row) { return row.gid->text; }},
      {{"type", Cell::text, everywhere, "RoCE v1, RoCE v2, InfiniBand or iWARP"}, gid_type_of},
      {{"address", Cell::text, for_programs, "On RoCE, the IP address that it stands for"},
       [](Row row) { return row.port->is_roce() ? Value(row.gid->short_text) : Value(); }},
      {{"netdev", Cell::elastic, everywhere, "The interface that has the address"},
       [](Row row) { return row.gid->netdev; }},
      {{"preferred", Cell::text, In::csv | In::json, "Whether NCCL would choose it"},
       [](Row row) { return row.preferred; }},
      {{"nccl", Cell::text, In::table, "The same, as a mark"},
       [](Row row) { return row.preferred ? "*" : ""; },
       [](Row) { return Tone::good; }},
  };
}

std::optional<std::string> remark_on_choice(const HostPort& port, const GidTable& table,
                                            const NcclSettings& nccl) {
  const auto index = nccl_gid_index(nccl, port);
  if (!index || !port.is_roce() || !port.active() || port.role != PortRole::data) return std::nullopt;
  const GidEntry* chosen = gid_at(table, *index);
  if (chosen != nullptr && (!chosen->type || is_routable(nccl, *chosen))) return std::nullopt;
  return fmt::format("{}: NCCL would use index {}, which {}", port.label(), *index,
                     chosen == nullptr         ? "is empty"
                     : chosen->is_link_local() ? "has no configured address"
                                               : fmt::format("is not RoCE v{}", nccl.roce_version));
}

}  // namespace

std::vector<ColumnSpec> gid_columns() {
  return column_specs(gid_fields());
}

Report gids_report(const HostSnapshot& host, const NcclSettings& nccl) {
  Report report = host_report(host);
  if (nccl.changes_gid_choice())
    report.notes.emplace_back("the choice follows the NCCL_IB_* variables that are set here");
  std::vector<GidRow> rows;
  for (const HostPort* port : all_ports(host)) {
    if (!port->gids) continue;
    const auto chosen = nccl_gid_index(nccl, *port);
    for (const GidEntry& gid : *port->gids) rows.push_back({port, &gid, gid.index == chosen});
    if (auto remark = remark_on_choice(*port, *port->gids, nccl)) report.notes.push_back(std::move(*remark));
  }
  report.table = [rows] { return make_table(gid_fields(), rows); };
  report.json = [rows](JsonWriter& json) { write_objects(json.key("gids"), gid_fields(), rows); };
  report.metrics = [rows](MetricWriter& metrics) {
    metrics.family("rdma_gids_preferred", MetricType::gauge,
                   "For each GID: 1 if NCCL would choose it, otherwise 0.");
    const auto fields = gid_fields();
    for (const GidRow& row : rows) metrics.sample(labels_of(fields, row), row.preferred);
  };
  return report;
}

}  // namespace rdmakit
