#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/value.hpp"
#include "format/page.hpp"

namespace rdmakit {

/// How a table shows a column to people. CSV and JSON always get the exact value.
enum class Look {
  text,
  elastic,   ///< Text that may be cut short to fit a terminal.
  trailing,  ///< Text that ends the line, and may run past a terminal's edge rather than squeeze the rest.
  number,    ///< This and the looks below are aligned to the right.
  decimal,   ///< Two decimals.
  count,     ///< 12.3M
  bytes,     ///< 12.3 MB
  percent,   ///< A ratio: 0.48 shows as 48.0%.
};

/// When a column appears without being named by -o.
enum class Shown {
  always,
  table,    ///< A digest for people, left out of CSV.
  csv,      ///< In CSV, and in tables with -v.
  request,  ///< Only when named.
};

struct ColumnSpec {
  std::string name;  ///< For -o, --sort and CSV's first line. Scripts depend on it.
  Look look = Look::text;
  Shown shown = Shown::always;
  std::string help;
  std::string heading;  ///< In tables; the name in capitals if empty.
};

template <class Row>
struct Column {
  ColumnSpec spec;
  std::function<Value(const Row&)> value;
  std::function<Tone(const Row&)> tone;
};

template <class Row>
using Columns = std::vector<Column<Row>>;

/// Rows and columns of any type. Cells are computed on demand, so no copy of a large report is held.
struct Table {
  std::vector<ColumnSpec> columns;
  size_t rows = 0;
  std::function<Value(size_t row, size_t column)> value;
  std::function<Tone(size_t row, size_t column)> tone;
};

template <class Row>
std::vector<ColumnSpec> column_specs(const Columns<Row>& columns) {
  std::vector<ColumnSpec> specs;
  specs.reserve(columns.size());
  for (const auto& column : columns) specs.push_back(column.spec);
  return specs;
}

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> pointers;
  pointers.reserve(items.size());
  for (const Item& item : items) pointers.push_back(&item);
  return pointers;
}

/// The table keeps `rows`, so make them cheap: pointers or indexes into a snapshot.
template <class Row>
Table make_table(Columns<Row> columns, std::vector<Row> rows) {
  const auto data =
      std::make_shared<std::pair<Columns<Row>, std::vector<Row>>>(std::move(columns), std::move(rows));
  return {column_specs(data->first), data->second.size(),
          [data](size_t row, size_t column) { return data->first[column].value(data->second[row]); },
          [data](size_t row, size_t column) {
            const auto& tone = data->first[column].tone;
            return tone ? tone(data->second[row]) : Tone::plain;
          }};
}

}  // namespace rdmakit
