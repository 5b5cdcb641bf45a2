#include "source/input/table_reader.hpp"

#include <csv.h>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// libcsv's parser, which gathers the cells of one row.
class CsvParser {
 public:
  CsvParser(char separator, Cells& cells) : cells_(cells) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    cells_.clear();
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void ignore_quotes() {
    csv_set_quote(&parser_, '\r');  // No line holds one.
    csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  }
  /// Returns whether the row ends with this line.
  bool feed_line(std::string_view line) {
    for (const std::string_view text : {line, std::string_view("\n")})
      csv_parse(&parser_, text.data(), text.size(), add_cell, end_row, this);
    return has_ended_;
  }
  void finish() { csv_fini(&parser_, add_cell, nullptr, this); }

 private:
  static void add_cell(void* text, size_t length, void* self) {
    static_cast<CsvParser*>(self)->cells_.emplace_back(std::string_view(static_cast<char*>(text), length));
  }
  static void end_row(int /*terminator*/, void* self) { static_cast<CsvParser*>(self)->has_ended_ = true; }

  csv_parser parser_{};
  Cells& cells_;
  bool has_ended_ = false;
};

}  // namespace

bool split_cells(std::string_view line, char separator, Cells& cells, Quotes quotes) {
  CsvParser parser(separator, cells);
  if (quotes == Quotes::ignored) parser.ignore_quotes();
  if (parser.feed_line(line)) return true;
  parser.finish();
  return false;
}

void read_row(LineReader& lines, std::string_view line, char separator, Cells& cells) {
  // Two stray quotation marks would swallow all the rows between them.
  constexpr size_t most_lines_in_a_row = 20;
  CsvParser parser(separator, cells);
  for (size_t count = 1; !parser.feed_line(line); ++count) {
    const auto next = count < most_lines_in_a_row ? lines.next_untrimmed() : std::nullopt;
    if (!next) throw UsageError("a quotation mark is not closed");
    line = *next;
  }
}

std::optional<TableHeading> find_heading(std::string_view text,
                                         const std::function<bool(const Cells&)>& is_heading) {
  constexpr size_t most_title_bytes = 16 * 1024;
  LineReader lines({}, text.substr(0, most_title_bytes));
  TableHeading heading;
  while (const auto line = lines.next_untrimmed()) {
    if (trim(*line).empty()) continue;
    for (const char separator : {',', ';', '\t', '|'}) {
      heading.separator = separator;
      split_cells(*line, separator, heading.cells);
      if (heading.cells.size() > 1 && is_heading(heading.cells)) return heading;
    }
    ++heading.lines_above;
  }
  return std::nullopt;
}

}  // namespace rdmakit
