#include "store/history/sweep_sheets.hpp"

#include <algorithm>
#include <bit>

#include "model/fabric/event.hpp"
#include "model/fabric/planes.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "store/history/physical_cells.hpp"

// The order of grids, cells and enumerators here is the file format. Add to the ends, and move nothing.
namespace rdmakit {
namespace {

enum GridIndex : size_t {
  heads_grid,
  gaps_grid,
  managers_grid,
  kept_managers_grid,
  ports_grid,
  counters_grid,
  physical_grid,  ///< This and the next have no rows unless the physical layer was read.
  kept_physical_grid,
};

/// A row has the sweep's cells, then the state's as differences from those, then what the state has carried.
struct Layer {
  size_t port_column = 0;
  size_t counter_column = 0;
  bool is_difference = false;
};
constexpr Layer sweep_layer{2, 0};
constexpr Layer state_layer{66, 80, true};
constexpr Layer carried_layer{0, 160};
/// In the grid of ports, after both layers.
constexpr size_t link_downs_due_column = 130;
/// After that, the sweep's and the state's cells of planes and subnets, which most fabrics leave at 0.
constexpr std::array<size_t, 2> belonging_columns{131, 139};
/// Three masks come before a layer's values: which counters are known, saturated and invalid.
constexpr size_t mask_columns = 3;
static_assert(port_counter_count <= 64);

/// What a row says beside its node and port.
struct RowLinks {
  bool is_present = false;
  bool is_selected = false;
  uint64_t peer_row = 0;  ///< From 1.
  std::optional<WallTime> own_time;
  LinkRate rate;
};

template <class Cells, class Links, class OfNode, class OfPort>
void list_port(Cells& cells, Links& links, OfNode& node, OfPort& port, bool is_state) {
  cells(links.is_present, links.is_selected, links.peer_row, links.own_time, links.rate.width);
  cells.code(links.rate.speed, LinkSpeed::xdr);
  cells.code(node.type, NodeType::router);
  cells.code(port.state, PortState::active_defer);
  cells(node.name, port.label, port.port_guid);
  if (is_state) return;
  cells.code(port.physical_state, PhysicalState::phy_test);
  cells.code(port.abilities.fastest_supported, LinkSpeed::xdr);
  cells(node.description, node.vendor_id, node.device_id, node.uptime_seconds, port.abilities.enabled_widths,
        port.abilities.enabled_speeds, port.lid, port.lmc, port.master_lid, port.announces_manager);
}

template <class Cells, class Plane, class System, class Subnet>
void list_belonging(Cells cells, Plane& plane, System& system_guid, Subnet& subnet) {
  cells(plane, system_guid, subnet);
}

template <class Cells, class OfSweep, class Flag>
void list_head(Cells cells, OfSweep& sweep, Flag& has_managers) {
  cells(sweep.time, sweep.host, sweep.whole, sweep.cabling_is_cached, has_managers, sweep.losses.sent,
        sweep.losses.lost, sweep.losses.agents, sweep.losses.tries);
}

template <class Cells, class OfGap, class Text>
void list_gap(Cells cells, OfGap& gap, Text& kind) {
  cells(kind, gap.guid, gap.port, gap.attribute, gap.reason, gap.route, gap.lid, gap.name, gap.elsewhere);
}

template <class Cells, class Manager>
void list_manager(Cells cells, Manager& manager) {
  cells(manager.guid, manager.port, manager.name, manager.lid, manager.priority);
  cells.code(manager.state, ManagerState::master);
  cells(manager.subnet);
}

bool is_in_traffic_sheet(PortCounter counter) {
  return !is_error(describe(counter).info.symptom);
}

CellPlace port_place(size_t row, const Layer& layer) {
  return {row, layer.port_column,
          layer.is_difference ? std::optional(sweep_layer.port_column) : std::nullopt};
}

CellPlace belonging_place(size_t row, const Layer& layer) {
  return {row, belonging_columns[layer.is_difference ? 1 : 0]};
}

/// The masks and values of one row of one sheet.
using CounterCells = std::array<uint64_t, mask_columns + port_counter_count>;

class SheetWriter {
 public:
  explicit SheetWriter(const SweepSheets& before);

  void place_ports(const Topology& topology);
  void write(const Sweep& sweep, bool is_state);
  void write_sample(PortRef port, const PortSample& sample, const Layer& layer) {
    write_sample(row_of(port), sample, layer);
  }
  void lay_out_rows(bool may_reorder);
  SweepSheets finish() && { return std::move(sheets_); }

 private:
  struct KeyHash {
    size_t operator()(const PortKey& key) const { return key.first * 257 + key.second; }
  };
  size_t row_of(PortRef port) const { return rows_.at({port.node()->guid, port->number}); }
  void write_ports(const Sweep& sweep, const Layer& layer);
  void write_physical(const Sweep& sweep, Grid& grid);
  void write_sample(size_t row, const PortSample& sample, const Layer& layer);

  SweepSheets sheets_;
  TextIds texts_;
  std::vector<PortKey> keys_;
  std::unordered_map<PortKey, size_t, KeyHash> rows_;
};

SheetWriter::SheetWriter(const SweepSheets& before)
    : sheets_{{.texts = before.main.texts}}, texts_(sheets_.main.texts) {
  const Grid& ports = before.main.grids[ports_grid];
  rows_.reserve(ports.rows());
  for (size_t row = 0; row < ports.rows(); ++row)
    rows_.emplace(keys_.emplace_back(ports.at(0, row), ports.at(1, row)), row);
}

void SheetWriter::place_ports(const Topology& topology) {
  for (const PortRef port : topology.ports()) {
    const PortKey key(port.node()->guid, port->number);
    if (rows_.try_emplace(key, keys_.size()).second) keys_.push_back(key);
  }
}

void SheetWriter::lay_out_rows(bool may_reorder) {
  if (may_reorder) std::sort(keys_.begin(), keys_.end());
  for (Grid* grid : {&sheets_.main.grids[ports_grid], &sheets_.main.grids[counters_grid],
                     &sheets_.traffic.grids[counters_grid]})
    grid->resize(keys_.size());
  sheets_.main.grids[heads_grid].resize(2);
  for (size_t row = 0; row < keys_.size(); ++row) {
    if (may_reorder) rows_.at(keys_[row]) = row;
    CellWriter(sheets_.main.grids[ports_grid], texts_, {row})(keys_[row].first, keys_[row].second);
  }
}

void SheetWriter::write(const Sweep& sweep, bool is_state) {
  auto& grids = sheets_.main.grids;
  const bool has_managers = sweep.managers.has_value();
  list_head(CellWriter(grids[heads_grid], texts_, {is_state ? 1U : 0U}), sweep, has_managers);
  Grid& managers = grids[is_state ? kept_managers_grid : managers_grid];
  managers.resize(has_managers ? sweep.managers->size() : 0);
  for (size_t row = 0; row < managers.rows(); ++row)
    list_manager(CellWriter(managers, texts_, {row}), (*sweep.managers)[row]);
  if (!is_state) grids[gaps_grid].resize(sweep.gaps.size());
  for (size_t row = 0; !is_state && row < sweep.gaps.size(); ++row) {
    const std::string kind(to_string(sweep.gaps[row].kind));
    list_gap(CellWriter(grids[gaps_grid], texts_, {row}), sweep.gaps[row], kind);
  }
  write_ports(sweep, is_state ? state_layer : sweep_layer);
  if (sweep.physical) write_physical(sweep, grids[is_state ? kept_physical_grid : physical_grid]);
}

void SheetWriter::write_physical(const Sweep& sweep, Grid& grid) {
  grid.resize(keys_.size());
  for (const NodeRef node : sweep.topology->nodes()) {
    const std::vector<PortRef> ports = node.ports();
    for (const PortRef port : ports) {
      const PortReadings& of_port = readings_of(sweep, port);
      const NodeReadings& of_node = readings_of(sweep, port == ports[0] ? node : NodeRef());
      // Empty readings are all zeros, like the cells that were never set.
      if (of_port != PortReadings() || of_node != NodeReadings())
        write_readings({grid, texts_, {row_of(port)}}, of_port, of_node);
    }
  }
}

void SheetWriter::write_ports(const Sweep& sweep, const Layer& layer) {
  std::vector<size_t> row_by_port;
  std::vector<PortRef> port_by_row(keys_.size());
  for (const PortRef port : sweep.topology->ports())
    port_by_row[row_by_port.emplace_back(row_of(port))] = port;
  const Node no_node;
  const Port no_port;
  const PortSample no_sample;
  for (size_t row = 0; row < keys_.size(); ++row) {
    const PortRef port = port_by_row[row];
    const PortSample& sample = port ? sweep.sample(port) : no_sample;
    RowLinks links;
    if (port) {
      links = {true, sweep.selected.contains(port),
               port.peer() ? row_by_port[index_of(port.peer().id())] + 1 : 0,
               sample.time != sweep.time ? sample.time : std::nullopt, port->rate.value_or(LinkRate())};
    }
    CellWriter cells(sheets_.main.grids[ports_grid], texts_, port_place(row, layer));
    list_port(cells, links, port ? *port.node() : no_node, port ? *port : no_port, layer.is_difference);
    if (port && port->link_downs_due > 0 && layer.is_difference)
      sheets_.main.grids[ports_grid].set(link_downs_due_column, row, port->link_downs_due);
    if (port && (port.node()->plane != 0 || !port->subnet.empty())) {
      const auto system_guid = port.node()->plane != 0 ? port.node()->system_guid : std::nullopt;
      list_belonging(CellWriter(sheets_.main.grids[ports_grid], texts_, belonging_place(row, layer)),
                     port.node()->plane, system_guid, port->subnet);
    }
    write_sample(row, sample, layer);
  }
}

void SheetWriter::write_sample(size_t row, const PortSample& sample, const Layer& layer) {
  std::array<CounterCells, 2> cells{};
  for (const PortSample::Entry& entry : sample.entries()) {
    CounterCells& own = cells[is_in_traffic_sheet(entry.key) ? 1 : 0];
    const auto index = static_cast<size_t>(entry.key);
    own[0] |= uint64_t{entry.known} << index;
    own[1] |= uint64_t{entry.saturated} << index;
    own[2] |= uint64_t{entry.invalid} << index;
    own[mask_columns + index] = entry.value;
  }
  for (size_t sheet = 0; sheet < cells.size(); ++sheet) {
    Grid& grid = (sheet == 0 ? sheets_.main : sheets_.traffic).grids[counters_grid];
    for (size_t index = 0; index < cells[sheet].size(); ++index) {
      const uint64_t base = layer.is_difference ? grid.at(sweep_layer.counter_column + index, row) : 0;
      grid.set(layer.counter_column + index, row, cells[sheet][index] - base);
    }
  }
}

PortSample sample_in(const SweepSheets& sheets, size_t row, const Layer& layer) {
  const auto cell = [&](const Sheet& sheet, size_t index) {
    const Grid& grid = sheet.grids[counters_grid];
    if (row >= grid.rows()) return uint64_t{0};
    return grid.at(layer.counter_column + index, row) +
           (layer.is_difference ? grid.at(sweep_layer.counter_column + index, row) : 0);
  };
  const auto mask = [&](size_t index) { return cell(sheets.main, index) | cell(sheets.traffic, index); };
  const uint64_t known = mask(0);
  const uint64_t saturated = mask(1);
  const uint64_t invalid = mask(2);
  const uint64_t of_traffic = cell(sheets.traffic, 0);
  PortSample sample;
  sample.reserve(static_cast<size_t>(std::popcount(known | invalid)));
  for (size_t index = 0; index < port_counter_count; ++index) {
    const auto has = [index](uint64_t bits) { return (bits >> index & 1) != 0; };
    const auto counter = static_cast<PortCounter>(index);
    if (has(known))
      sample.set(counter, cell(has(of_traffic) ? sheets.traffic : sheets.main, mask_columns + index),
                 has(saturated));
    if (has(invalid)) sample.mark_invalid(counter);
  }
  return sample;
}

/// Returns the ports by row.
std::vector<PortRef> read_ports(const SweepSheets& sheets, const Layer& layer, SweepBuilder& builder) {
  const Grid& grid = sheets.main.grids[ports_grid];
  std::vector<PortRef> ports(grid.rows());
  for (size_t row = 0; row < grid.rows(); ++row) {
    RowLinks links;
    Node node;
    Port port;
    CellReader(grid, sheets.main.texts, {row})(node.guid, port.number);
    CellReader cells(grid, sheets.main.texts, port_place(row, layer));
    list_port(cells, links, node, port, layer.is_difference);
    if (!links.is_present) continue;
    list_belonging(CellReader(grid, sheets.main.texts, belonging_place(row, layer)), node.plane,
                   node.system_guid, port.subnet);
    if (node.plane > most_planes) throw UsageError("a chip has the plane {}", node.plane);
    constexpr uint8_t highest_lmc = 7;
    if (port.lmc > highest_lmc) throw UsageError("a port has the LMC {}", port.lmc);
    if (layer.is_difference) port.link_downs_due = static_cast<uint8_t>(grid.at(link_downs_due_column, row));
    if (links.rate.width != 0) port.rate = links.rate;
    const NodeRef owner = builder.add_node(node.guid);
    const PortRef added = ports[row] = builder.add_far_end(owner, port.number);
    builder.edit(owner) = std::move(node);
    builder.edit(added) = std::move(port);
    if (links.is_selected) builder.sweep().selected.insert(added);
    if (links.peer_row - 1 <= row && ports[links.peer_row - 1])
      builder.connect(added, ports[links.peer_row - 1]);
    (builder.sweep().sample(added) = sample_in(sheets, row, layer)).time = links.own_time;
  }
  return ports;
}

std::shared_ptr<const PhysicalLayer> physical_in(const Sheet& main, GridIndex index,
                                                 const std::vector<PortRef>& ports) {
  const Grid& grid = main.grids[index];
  if (grid.rows() == 0) return {};
  std::vector<uint64_t> bits_in_row(grid.rows());
  for (size_t column = 0; column < Grid::most_columns; ++column) {
    for (size_t row = 0; row < grid.column(column).size(); ++row) bits_in_row[row] |= grid.at(column, row);
  }
  PhysicalLayer layer;
  for (size_t row = 0; row < std::min(grid.rows(), ports.size()); ++row) {
    if (!ports[row] || bits_in_row[row] == 0) continue;
    PortReadings port;
    NodeReadings node;
    read_readings({grid, main.texts, {row}}, port, node);
    if (port != PortReadings()) layer.ports[ports[row].id()] = std::move(port);
    if (node != NodeReadings()) layer.nodes[ports[row].node().id()] = std::move(node);
  }
  return std::make_shared<const PhysicalLayer>(std::move(layer));
}

SweepBuilder builder_with_head(const Sheet& main, bool is_state) {
  if (main.grids[heads_grid].rows() < 2) throw UsageError("a sweep has no head");
  SweepBuilder builder;
  Sweep& sweep = builder.sweep();
  bool has_managers = false;
  list_head(CellReader(main.grids[heads_grid], main.texts, {is_state ? 1U : 0U}), sweep, has_managers);
  const Grid& managers = main.grids[is_state ? kept_managers_grid : managers_grid];
  if (has_managers) sweep.managers.emplace(managers.rows());
  for (size_t row = 0; has_managers && row < managers.rows(); ++row)
    list_manager(CellReader(managers, main.texts, {row}), (*sweep.managers)[row]);
  return builder;
}

}  // namespace

SweepSheets to_sheets(const Sweep& sweep, const FabricState& state, const SweepSheets& before) {
  SheetWriter writer(before);
  writer.place_ports(*sweep.topology);
  writer.place_ports(*state.last.topology);
  writer.lay_out_rows(before.main.grids[ports_grid].rows() == 0);
  writer.write(sweep, false);
  writer.write(state.last, true);
  for (const auto& [port, carried] : state.carried)
    writer.write_sample({*state.last.topology, port}, carried, carried_layer);
  return std::move(writer).finish();
}

const ColumnHints& traffic_hints() {
  const auto column = [](PortCounter counter) { return mask_columns + static_cast<size_t>(counter); };
  static const ColumnHints hints{
      {column(PortCounter::unicast_xmit_packets), column(PortCounter::xmit_packets)},
      {column(PortCounter::unicast_rcv_packets), column(PortCounter::rcv_packets)}};
  return hints;
}

Sweep sweep_in(const SweepSheets& sheets) {
  SweepBuilder builder = builder_with_head(sheets.main, false);
  const Grid& gaps = sheets.main.grids[gaps_grid];
  for (size_t row = 0; row < gaps.rows(); ++row) {
    Gap gap;
    std::string kind;
    list_gap(CellReader(gaps, sheets.main.texts, {row}), gap, kind);
    gap.kind = parse_gap_kind(kind).value_or(GapKind::other);
    builder.add_gap(std::move(gap));
  }
  const std::vector<PortRef> ports = read_ports(sheets, sweep_layer, builder);
  builder.sweep().physical = physical_in(sheets.main, physical_grid, ports);
  return std::move(builder).finish();
}

FabricState state_in(const SweepSheets& sheets) {
  SweepBuilder builder = builder_with_head(sheets.main, true);
  FabricState state;
  const std::vector<PortRef> ports = read_ports(sheets, state_layer, builder);
  for (size_t row = 0; row < ports.size(); ++row) {
    if (PortSample carried = sample_in(sheets, row, carried_layer); ports[row] && !carried.empty())
      state.carried[ports[row].id()] = std::move(carried);
  }
  builder.sweep().physical = physical_in(sheets.main, kept_physical_grid, ports);
  state.last = std::move(builder).finish();
  return state;
}

}  // namespace rdmakit
