#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/line_reader.hpp"

// Tables as spreadsheets save them, split by libcsv.
namespace rdmakit {

using Cells = std::vector<std::string>;

/// Without them, quotation marks and spaces are text like any other.
enum class Quotes { known, ignored };

/// Splits one line by itself. Returns false if it ends inside a quoted cell.
bool split_cells(std::string_view line, char separator, Cells& cells, Quotes quotes = Quotes::known);
/// Splits the row that starts with `line`, the current one of `lines`. It reads on while a quoted cell is
/// open, and throws UsageError if that is never closed.
void read_row(LineReader& lines, std::string_view line, char separator, Cells& cells);

struct TableHeading {
  char separator = ',';
  Cells cells;
  size_t lines_above = 0;  ///< Those that are not blank.
};

/// The first line near the start of `text` that is a heading with a comma, a semicolon, a tab or a bar.
std::optional<TableHeading> find_heading(std::string_view text,
                                         const std::function<bool(const Cells&)>& is_heading);

}  // namespace rdmakit
