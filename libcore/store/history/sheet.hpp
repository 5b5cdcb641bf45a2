#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Tables of numbers, and the compact form of the change from one to the next.
namespace rdmakit {

/// A cell that was never set is 0, and a column of zeros takes no memory.
class Grid {
 public:
  static constexpr size_t most_columns = 256;
  using Column = std::vector<uint64_t>;

  size_t rows() const { return rows_; }
  void resize(size_t rows);

  uint64_t at(size_t column, size_t row) const {
    return columns_[column].empty() ? 0 : columns_[column][row];
  }
  void set(size_t column, size_t row, uint64_t value) {
    if (value != 0 || !columns_[column].empty()) cells_of(column)[row] = value;
  }
  /// Empty if all are 0.
  const Column& column(size_t index) const { return columns_[index]; }
  Column& cells_of(size_t column) {
    columns_[column].resize(rows_);
    return columns_[column];
  }

 private:
  size_t rows_ = 0;
  std::vector<Column> columns_{most_columns};
};

/// Cells refer to a text by its place, counted from 1. Texts are only ever added.
struct Sheet {
  static constexpr size_t grid_count = 8;

  std::vector<Grid> grids{grid_count};
  std::vector<std::string> texts;
};

/// For a column, an earlier one that may have risen by nearly as much.
using ColumnHints = std::map<size_t, size_t>;

/// The frame that turns `before` into `after`. From an empty sheet, it holds all of `after`.
std::string encode_change(const Sheet& before, const Sheet& after, const ColumnHints& hints = {});
/// Throws UsageError for a damaged frame.
void apply_change(Sheet& sheet, std::string_view frame, size_t most_rows);

}  // namespace rdmakit
