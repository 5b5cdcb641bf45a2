#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace rdmakit {

class BadCsvRow : public UsageError {
 public:
  using UsageError::UsageError;
};

/// A CSV table that is read row by row, with columns that are found by name. Its errors name columns and
/// never quote values, since some are keys.
class CsvTable {
 public:
  /// `text_column` names the one column, if any, whose writer does not escape commas and quotation marks.
  CsvTable(std::string_view heading, std::string_view text_column);

  const std::vector<std::string>& columns() const { return columns_; }
  /// Throws BadCsvRow unless the row has a value for each column.
  void read_row(std::string_view line);

  /// A column's names in the writer's several releases. Letter case does not matter.
  using Names = std::initializer_list<std::string_view>;
  /// Nothing if there is no such column.
  std::optional<std::string_view> text(Names names) const;
  /// Decimal or 0x. Nothing also for the marks of "not supported". Throws BadCsvRow for other text.
  std::optional<uint64_t> number(Names names) const;
  std::optional<uint64_t> number_at(size_t column) const;
  /// Throws BadCsvRow if there is none.
  uint64_t required_number(Names names) const;

 private:
  std::optional<size_t> find(Names names) const;
  bool row_fits() const;

  std::vector<std::string> columns_;
  std::optional<size_t> text_column_;
  std::vector<std::string> row_;
};

}  // namespace rdmakit
