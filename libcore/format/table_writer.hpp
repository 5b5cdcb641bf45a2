#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/fields.hpp"

namespace rdmakit {

/// What the user asked of a table or CSV.
struct TableOptions {
  std::string columns;  ///< -o: "a,b" replaces the default columns and "+a,b" adds to them.
  std::string sort;     ///< A column; descending after a minus sign.
  bool headings = true;
  bool verbose = false;
};

/// Throws UsageError if the options name a column that does not exist.
void validate(const TableOptions& options, const std::vector<ColumnSpec>& columns);

/// The rows' indexes in the order that --sort asks for. Rows without a value come last in either direction.
std::vector<size_t> order_rows(const Table& table, std::string_view sort);

std::string heading_of(const ColumnSpec& column);
/// A value as a table shows it.
std::string cell_text(const Value& value, Cell cell, bool is_lower_bound = false);

/// Writes aligned tables. Columns never narrow from one table to the next, so intervals line up.
class TableWriter {
 public:
  void write(Page& page, const Table& table, const TableOptions& options);

 private:
  std::vector<size_t> widths_;
};

void write_csv(Sink& sink, const Table& table, const TableOptions& options);

}  // namespace rdmakit
