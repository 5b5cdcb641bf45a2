#include "store/history/sheet.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "store/history/packing.hpp"

// A frame is one zstd frame with a checksum. Inside, numbers are 32 bits, least significant byte first:
//
//   the number of new texts, then each one's length and bytes
//   for each grid: its rows, the number of columns that changed, and for each of those:
//     its index, the index of the column whose change was subtracted plus 1 or else 0, and a width W
//     W planes of one byte for each row, least significant first
//
// A cell's change is its difference modulo 2^64, with the sign moved to the lowest bit. Planes put the bytes
// that are nearly always 0 next to each other.
namespace rdmakit {
namespace {

using Column = Grid::Column;

uint64_t fold_sign(uint64_t change) {
  return change << 1 ^ (0 - (change >> 63));
}

uint64_t unfold_sign(uint64_t folded) {
  return folded >> 1 ^ (0 - (folded & 1));
}

void put_number(std::string& bytes, size_t number) {
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
}

/// Empty if nothing changed.
Column change_of(const Column& before, const Column& after, size_t rows) {
  if (before == after) return {};
  Column change = after;
  change.resize(rows);
  for (size_t row = 0; row < std::min(rows, before.size()); ++row) change[row] -= before[row];
  return change;
}

size_t bits_needed(const Column& change) {
  size_t bits = 0;
  for (const uint64_t cell : change) bits += static_cast<size_t>(std::bit_width(fold_sign(cell)));
  return bits;
}

void put_planes(std::string& bytes, const Column& change) {
  uint64_t all = 0;
  for (const uint64_t cell : change) all |= fold_sign(cell);
  const size_t width = (static_cast<size_t>(std::bit_width(all)) + 7) / 8;
  put_number(bytes, width);
  size_t next = bytes.size();
  bytes.resize(next + width * change.size());
  for (size_t plane = 0; plane < width; ++plane) {
    for (const uint64_t cell : change) bytes[next++] = static_cast<char>(fold_sign(cell) >> 8 * plane);
  }
}

void put_grid(std::string& bytes, const Grid& before, const Grid& after, const ColumnHints& hints) {
  const auto change_in = [&](size_t index) {
    return change_of(before.column(index), after.column(index), after.rows());
  };
  std::string columns;
  size_t changed = 0;
  for (size_t index = 0; index < Grid::most_columns; ++index) {
    Column change = change_in(index);
    if (change.empty()) continue;
    const Column hinted = hints.contains(index) ? change_in(hints.at(index)) : Column();
    Column rest = hinted.empty() ? Column() : change_of(hinted, change, after.rows());
    const bool hint_helps = !hinted.empty() && bits_needed(rest) < bits_needed(change);
    put_number(columns, index);
    put_number(columns, hint_helps ? hints.at(index) + 1 : 0);
    put_planes(columns, hint_helps ? rest : change);
    ++changed;
  }
  put_number(bytes, after.rows());
  put_number(bytes, changed);
  bytes += columns;
}

class FrameReader {
 public:
  explicit FrameReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(size_t length) {
    if (length > rest_.size()) throw UsageError("a frame ends too early");
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }
  size_t number(size_t most = UINT32_MAX) {
    size_t number = 0;
    unsigned shift = 0;
    for (const char byte : take(4))
      number |= size_t{static_cast<uint8_t>(byte)} << std::exchange(shift, shift + 8);
    if (number > most) throw UsageError("a frame holds {} where the limit is {}", number, most);
    return number;
  }
  Column planes(size_t rows) {
    Column change(rows);
    for (size_t plane = 0, width = number(8); plane < width; ++plane) {
      const std::string_view bytes = take(rows);
      for (size_t row = 0; row < rows; ++row)
        change[row] |= uint64_t{static_cast<uint8_t>(bytes[row])} << 8 * plane;
    }
    for (uint64_t& cell : change) cell = unfold_sign(cell);
    return change;
  }

 private:
  std::string_view rest_;
};

void apply_to_grid(Grid& grid, FrameReader& reader, size_t most_rows) {
  grid.resize(reader.number(most_rows));
  std::map<size_t, Column> changes;
  for (size_t left = reader.number(Grid::most_columns); left > 0; --left) {
    const size_t index = reader.number(Grid::most_columns - 1);
    const size_t hint = reader.number(index);
    Column& change = changes[index] = reader.planes(grid.rows());
    if (hint > 0 && !changes.contains(hint - 1)) throw UsageError("a frame refers to a column that it lacks");
    if (hint > 0) std::ranges::transform(change, changes.at(hint - 1), change.begin(), std::plus());
    Column& cells = grid.cells_of(index);
    for (size_t row = 0; row < cells.size(); ++row) cells[row] += change[row];
  }
}

}  // namespace

void Grid::resize(size_t rows) {
  rows_ = rows;
  for (Column& cells : columns_) {
    if (!cells.empty()) cells.resize(rows);
  }
}

std::string encode_change(const Sheet& before, const Sheet& after, const ColumnHints& hints) {
  std::string bytes;
  put_number(bytes, after.texts.size() - before.texts.size());
  for (size_t index = before.texts.size(); index < after.texts.size(); ++index) {
    put_number(bytes, after.texts[index].size());
    bytes += after.texts[index];
  }
  for (size_t index = 0; index < Sheet::grid_count; ++index)
    put_grid(bytes, before.grids[index], after.grids[index], hints);
  return packed(bytes);
}

void apply_change(Sheet& sheet, std::string_view frame, size_t most_rows) {
  constexpr size_t most_bytes_per_row = 1024;
  const std::string bytes = unpacked(frame, most_rows * most_bytes_per_row);
  FrameReader reader(bytes);
  for (size_t left = reader.number(4 * most_rows); left > 0; --left)
    sheet.texts.emplace_back(reader.take(reader.number()));
  for (Grid& grid : sheet.grids) apply_to_grid(grid, reader, most_rows);
}

}  // namespace rdmakit
