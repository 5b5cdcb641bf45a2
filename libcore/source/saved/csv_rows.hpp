#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/input_file.hpp"

namespace rdmakit {

using CsvCells = std::vector<std::string>;

/// One line by itself. Without `knows_quotes`, quotation marks and spaces are text like any other.
void split_csv_line(std::string_view line, char separator, bool knows_quotes, CsvCells& cells);
/// Whether the text stops in the middle of a quoted cell.
bool ends_inside_quotes(std::string_view text, char separator);

/// Each row of a whole file, with the line that it starts on. A quoted cell may hold line ends. Throws
/// UsageError with the file and the line, also for those that `take` throws.
void read_csv_rows(const InputFile& file, char separator,
                   const std::function<void(const CsvCells&, size_t line)>& take);

}  // namespace rdmakit
