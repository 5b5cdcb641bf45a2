#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Taking one line of a trace apart, as words or as the cells of a CSV row.
namespace rdmakit::kv {

using Words = std::vector<std::string_view>;

/// The words between spaces, tabs, commas, semicolons and bars. A word in quotes may hold those. Returns the
/// comment that follows them, from its #. Throws UsageError.
std::string_view split_words(std::string_view line, Words& words);

/// Where a heading such as "time,op,key" puts the columns that matter.
struct Heading {
  size_t width = 0;
  size_t key = 0;
  std::optional<size_t> verb;

  bool has_other_columns() const { return width > (verb ? 2U : 1U); }
};
/// Nothing unless the names include "key". "get key" is an operation.
std::optional<Heading> heading_in(const Words& names);

/// Splits the rows of a CSV file, in which an empty cell keeps its place and a cell may hold spaces.
class CsvLayout {
 public:
  /// Nothing unless the line is a heading of several columns.
  static std::optional<CsvLayout> of_heading(std::string_view line);

  const Heading& heading() const { return heading_; }
  char separator() const { return separator_; }
  /// The trimmed cells, without empty ones beyond the heading's. They are valid until the next call.
  const Words& cells_of(std::string_view row);
  /// Whether the row ends inside a quoted cell, and so goes on in the next line.
  bool is_unfinished(std::string_view row) const;

 private:
  explicit CsvLayout(char separator) : separator_(separator) {}

  char separator_;
  Heading heading_;
  std::vector<std::string> texts_;
  Words cells_;
};

}  // namespace rdmakit::kv
