#include "source/saved/csv_rows.hpp"

#include <csv.h>

#include <utility>

namespace rdmakit {
namespace {

/// libcsv's parser, which gathers the cells of one row.
class CsvParser {
 public:
  CsvParser(char separator, CsvCells& cells) : cells_(cells) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    cells_.clear();
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void ignore_quotes() {
    csv_set_quote(&parser_, '\n');
    csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  }
  /// Returns whether a row has ended.
  bool feed(std::string_view text) {
    csv_parse(&parser_, text.data(), text.size(), add_cell, end_row, this);
    return std::exchange(has_ended_, false);
  }
  void finish() { csv_fini(&parser_, add_cell, nullptr, this); }

 private:
  static void add_cell(void* text, size_t length, void* self) {
    static_cast<CsvParser*>(self)->cells_.emplace_back(std::string_view(static_cast<char*>(text), length));
  }
  static void end_row(int /*terminator*/, void* self) { static_cast<CsvParser*>(self)->has_ended_ = true; }

  csv_parser parser_{};
  CsvCells& cells_;
  bool has_ended_ = false;
};

}  // namespace

void split_csv_line(std::string_view line, char separator, bool knows_quotes, CsvCells& cells) {
  CsvParser parser(separator, cells);
  if (!knows_quotes) parser.ignore_quotes();
  parser.feed(line);
  parser.finish();
}

bool ends_inside_quotes(std::string_view text, char separator) {
  if (text.find('"') == std::string_view::npos) return false;
  CsvCells cells;
  CsvParser parser(separator, cells);
  parser.feed(text);
  return !parser.feed("\n");
}

void read_csv_rows(const InputFile& file, char separator,
                   const std::function<void(const CsvCells&, size_t)>& take) {
  // A quotation mark that is never closed would swallow the rows below it.
  constexpr size_t most_lines_in_a_row = 20;
  CsvCells cells;
  CsvParser parser(separator, cells);
  LineReader lines(file);
  std::optional<size_t> first_line;
  for (size_t number = 1; const auto line = lines.next_untrimmed(); ++number) {
    if (!first_line && line->find_first_not_of(" \t") == std::string_view::npos) continue;
    if (!first_line) first_line = number;
    if (number - *first_line == most_lines_in_a_row) break;
    parser.feed(*line);
    if (!parser.feed("\n")) continue;
    try {
      take(cells, *first_line);
    } catch (const UsageError& cause) {
      throw UsageError("{}:{}: {}", file.name, *first_line, cause.what());
    }
    cells.clear();
    first_line.reset();
  }
  if (first_line) throw UsageError("{}:{}: a quotation mark is not closed", file.name, *first_line);
}

}  // namespace rdmakit
