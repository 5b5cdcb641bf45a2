#include "store/history/route_rows.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "store/history/sheet.hpp"

// A frame is a sheet with a row for each block of a switch's table.
namespace rdmakit {
namespace {

enum RouteColumn : size_t { guid_column, top_column, index_column, first_exit_column };
constexpr size_t block_size = ForwardingTables::block_size;
/// Four thousand switches with every LID in use.
constexpr size_t most_blocks = 3'072'000;
constexpr size_t exits_per_cell = 8;

std::string routes_frame(const Sweep& sweep) {
  std::vector<NodeRef> nodes = sweep.topology->nodes();
  std::ranges::sort(nodes, {}, [](NodeRef node) { return node->guid; });
  Sheet sheet;
  Grid& grid = sheet.grids[0];
  for (const NodeRef node : nodes) {
    const auto top = sweep.tables->top_of(node);
    for (size_t index = 0; top && index * block_size <= *top; ++index) {
      const auto exit_for = [&](size_t offset) {
        return sweep.tables->exit_for(node, static_cast<Lid>(index * block_size + offset));
      };
      if (!exit_for(0)) continue;
      const size_t row = grid.rows();
      grid.resize(row + 1);
      grid.set(guid_column, row, node->guid);
      grid.set(top_column, row, *top);
      grid.set(index_column, row, index);
      for (size_t offset = 0; offset < block_size; ++offset) {
        const size_t column = first_exit_column + offset / exits_per_cell;
        grid.set(
            column, row,
            grid.at(column, row) | uint64_t{exit_for(offset).value_or(0)} << offset % exits_per_cell * 8);
      }
    }
  }
  return encode_change({}, sheet);
}

}  // namespace

void insert_routes(const Database& history, int64_t id, const Sweep& sweep) {
  if (!sweep.tables) return;
  const std::string frame = routes_frame(sweep);
  Statement latest(history, "SELECT sweep, last, frame FROM routes ORDER BY sweep DESC LIMIT 1");
  if (latest.step() && latest.integer(1) == id - 1 && latest.bytes(2) == frame)
    return history.change("UPDATE routes SET last = ? WHERE sweep = ?", {id, latest.integer(0)});
  Statement(history, "INSERT INTO routes VALUES (?1, ?1, ?2)").with({id}).with_blob(2, frame).step();
}

std::shared_ptr<const ForwardingTables> select_routes(const Database& history, int64_t id,
                                                      const Topology& topology) {
  if (history.version() < 2) return {};
  Statement stored(history, "SELECT last, frame FROM routes WHERE sweep <= ? ORDER BY sweep DESC LIMIT 1");
  if (!stored.with({id}).step() || stored.integer(0) < id) return {};
  Sheet sheet;
  try {
    apply_change(sheet, stored.bytes(1), most_blocks);
  } catch (const UsageError& error) {
    throw DamagedFile(history.path(), fmt::format("routes cannot be read: {}", error.what()));
  }
  const Grid& grid = sheet.grids[0];
  const auto tables = std::make_shared<ForwardingTables>();
  for (size_t row = 0; row < grid.rows(); ++row) {
    const NodeRef node = topology.find_node(grid.at(guid_column, row));
    const auto top = static_cast<Lid>(grid.at(top_column, row));
    if (!node || grid.at(index_column, row) > top / block_size) continue;
    ForwardingTables::Block block{};
    for (size_t offset = 0; offset < block_size; ++offset)
      block.at(offset) = static_cast<PortNumber>(grid.at(first_exit_column + offset / exits_per_cell, row) >>
                                                 offset % exits_per_cell * 8);
    tables->set_top(node, top);
    tables->set_block(node, grid.at(index_column, row), block);
  }
  return tables;
}

}  // namespace rdmakit
