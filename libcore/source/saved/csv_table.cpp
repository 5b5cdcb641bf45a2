#include "source/saved/csv_table.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "source/input/table_reader.hpp"

namespace rdmakit {
namespace {

std::string unquoted_field(std::string_view text) {
  text = trim(text);
  const bool is_quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace

CsvTable::CsvTable(std::string_view heading, std::string_view text_column) {
  split_cells(heading, ',', columns_);
  while (!columns_.empty() && columns_.back().empty()) columns_.pop_back();
  if (!text_column.empty()) text_column_ = find({text_column});
}

/// A spreadsheet pads each row with empty values.
bool CsvTable::row_fits() const {
  return row_.size() >= columns_.size() && std::all_of(row_.begin() + std::ssize(columns_), row_.end(),
                                                       [](const auto& field) { return field.empty(); });
}

void CsvTable::read_row(std::string_view line) {
  split_cells(line, ',', row_);
  if (row_fits()) return;
  const size_t count = row_.size();
  // No other column holds a comma, so whatever is too much belongs to the text.
  if (text_column_) split_cells(line, ',', row_, Quotes::ignored);
  while (row_.size() > columns_.size() && row_.back().empty()) row_.pop_back();
  if (!text_column_ || row_.size() < columns_.size())
    throw BadCsvRow("the row has {}, but its heading has {}", counted(count, "value"), columns_.size());
  const auto first = row_.begin() + static_cast<ptrdiff_t>(*text_column_);
  const auto end = first + 1 + (std::ssize(row_) - std::ssize(columns_));
  *first = join({first, end}, ",");
  row_.erase(first + 1, end);
  for (std::string& field : row_) field = unquoted_field(field);
}

std::optional<size_t> CsvTable::find(Names names) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    for (const std::string_view name : names) {
      if (equals_ignoring_case(columns_[column], name)) return column;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> CsvTable::text(Names names) const {
  const auto column = find(names);
  return column ? std::optional(trim(row_[*column])) : std::nullopt;
}

std::optional<uint64_t> CsvTable::number(Names names) const {
  const auto column = find(names);
  return column ? number_at(*column) : std::nullopt;
}

std::optional<uint64_t> CsvTable::number_at(size_t column) const {
  constexpr uint64_t not_supported = 0xfffffffffffffffe;
  const std::string_view field = trim(row_[column]);
  if (const auto value = parse_unsigned(field)) return *value != not_supported ? value : std::nullopt;
  for (const std::string_view mark : {"", "-1", "N/A", "NA", "ERR"}) {
    if (equals_ignoring_case(field, mark)) return std::nullopt;
  }
  throw BadCsvRow("the value in column {} is not a whole number", excerpt(columns_[column]));
}

uint64_t CsvTable::required_number(Names names) const {
  if (const auto value = number(names)) return *value;
  if (find(names)) throw BadCsvRow("the row has no {}", *names.begin());
  throw BadCsvRow("the heading above this row has no column {}", *names.begin());
}

}  // namespace rdmakit
