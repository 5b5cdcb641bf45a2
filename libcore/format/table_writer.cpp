#include "format/table_writer.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/table_layout.hpp"

namespace rdmakit {
namespace {

enum class Audience { people, programs };

size_t find_column(const std::vector<ColumnSpec>& columns, std::string_view name) {
  std::vector<std::string> names;
  for (const ColumnSpec& column : columns) {
    if (equals_ignoring_case(column.name, name)) return names.size();
    names.push_back(column.name);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].heading.empty() && equals_ignoring_case(columns[i].heading, name)) return i;
  }
  const auto guess = closest_match(name, names);
  throw UsageError("there is no column {}; {}", excerpt(name),
                   guess ? fmt::format("did you mean '{}'?", *guess) : "--list-columns names them");
}

bool has_a_value(const Table& table, size_t column) {
  for (size_t row = 0; row < table.rows; ++row) {
    if (!table.value(row, column).absent()) return true;
  }
  return false;
}

std::vector<size_t> default_columns(const Table& table, Audience audience, bool verbose) {
  const In in_csv = In::csv | In::csv_end;
  const In wanted = audience == Audience::programs ? in_csv : verbose ? in_csv | In::table : In::table;
  std::vector<size_t> chosen;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnSpec& column = table.columns[i];
    if (column.is_in(wanted) ||
        (audience == Audience::people && column.is_in(In::table_if_known) && has_a_value(table, i)))
      chosen.push_back(i);
  }
  if (audience == Audience::programs)
    std::stable_partition(chosen.begin(), chosen.end(),
                          [&](size_t i) { return !table.columns[i].is_in(In::csv_end); });
  return chosen;
}

std::vector<size_t> choose_columns(const Table& table, const TableOptions& options, Audience audience) {
  std::vector<size_t> chosen;
  std::string_view list = options.columns;
  if (list.empty() || list.starts_with('+')) {
    chosen = default_columns(table, audience, options.verbose);
    if (!list.empty()) list.remove_prefix(1);
  }
  for (const auto name : split(list, ',')) chosen.push_back(find_column(table.columns, name));
  if (chosen.empty() && !table.columns.empty())
    throw UsageError("-o names no column; --list-columns names them");
  return chosen;
}

size_t sort_column(const std::vector<ColumnSpec>& columns, std::string_view sort) {
  return find_column(columns, sort.substr(sort.starts_with('-') ? 1 : 0));
}

bool comes_before(const Value& a, const Value& b) {
  if (a.number() && b.number()) return *a.number() < *b.number();
  return natural_less(a.text(), b.text());
}

std::string csv_cell(const Value& value) {
  const auto* text = value.get_if<std::string>();
  if (text == nullptr) return value.text();
  std::string cell = printable(*text);
  // A spreadsheet would run such a cell as a formula.
  if (trim(cell).find_first_of("=+-@") == 0) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void validate(const TableOptions& options, const std::vector<ColumnSpec>& columns) {
  choose_columns({columns}, options, Audience::people);
  if (!options.sort.empty()) sort_column(columns, options.sort);
}

std::vector<size_t> order_rows(const Table& table, std::string_view sort) {
  std::vector<size_t> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  if (sort.empty() || order.empty()) return order;
  const size_t column = sort_column(table.columns, sort);
  std::vector<Value> keys;
  keys.reserve(order.size());
  for (const size_t row : order) keys.push_back(table.value(row, column));
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    if (keys[a].absent() || keys[b].absent()) return !keys[a].absent();
    return sort.starts_with('-') ? comes_before(keys[b], keys[a]) : comes_before(keys[a], keys[b]);
  });
  return order;
}

std::string heading_of(const ColumnSpec& column) {
  return column.heading.empty() ? to_upper(column.name) : column.heading;
}

std::string cell_text(const Value& value, Cell cell, bool is_lower_bound) {
  if (is_lower_bound && !value.absent()) return cell_text(value, cell) + "+";
  if (const auto* truth = value.get_if<bool>()) return *truth ? "yes" : "no";
  if (const auto exact = value.number()) {
    const auto number = static_cast<double>(*exact);
    if (cell == Cell::decimal) return fmt::format("{:.2f}", number);
    if (cell == Cell::tiny) return tiny_number(number);
    if (cell == Cell::count) return human_count(number);
    if (cell == Cell::bytes) return human_bytes(number);
    if (cell == Cell::percent) return fmt::format("{:.1f}%", number * 100);
  }
  const std::string text = value.text();
  return text.empty() ? "-" : printable(text);
}

void TableWriter::write(Page& page, const Table& table, const TableOptions& options) {
  if (table.rows == 0) return;
  const auto chosen = choose_columns(table, options, Audience::people);
  std::vector<Cell> cells;
  cells.reserve(chosen.size());
  for (const size_t column : chosen) cells.push_back(table.columns[column].cell);
  size_t row = 0;
  const TableLayout::TextOf heading = [&](size_t i) { return heading_of(table.columns[chosen[i]]); };
  const TableLayout::TextOf text = [&](size_t i) {
    return cell_text(table.value(row, chosen[i]), cells[i], table.is_lower_bound(row, chosen[i]));
  };

  TableLayout layout(cells, widths_);
  if (options.headings) layout.measure_headings(heading);
  for (; row < table.rows; ++row) layout.measure_row(text);
  widths_ = layout.widths();
  if (const auto room = page.style().terminal_width; room && !options.verbose) layout.fit(*room);

  if (options.headings) layout.write_line(page, heading, [](size_t) { return Tone::strong; });
  for (const size_t next : order_rows(table, options.sort)) {
    row = next;
    layout.write_line(page, text, [&](size_t i) { return table.tone(row, chosen[i]); });
  }
}

void write_csv(Sink& sink, const Table& table, const TableOptions& options) {
  const auto chosen = choose_columns(table, options, Audience::programs);
  const auto write_line = [&](const auto& value_of) {
    for (size_t i = 0; i < chosen.size(); ++i) {
      sink.write(csv_cell(value_of(chosen[i])));
      sink.write(i + 1 < chosen.size() ? ',' : '\n');
    }
  };
  if (options.headings) write_line([&](size_t column) { return Value(table.columns[column].name); });
  for (const size_t row : order_rows(table, options.sort)) {
    write_line([&](size_t column) { return table.value(row, column); });
  }
}

}  // namespace rdmakit
