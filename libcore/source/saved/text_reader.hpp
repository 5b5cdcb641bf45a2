#pragma once

#include <memory>

#include "model/fabric/sweep.hpp"
#include "source/saved/terminal_text.hpp"

namespace rdmakit {

/// Turns the lines of one program's output into a sweep. It throws UsageError with a cause, to which the
/// caller adds the file and the line.
class TextReader {
 public:
  virtual ~TextReader() = default;

  /// Takes a line that is clean, trimmed and not blank. Returns false if the program does not print such
  /// lines, and throws if the line starts like data and is broken.
  virtual bool read_line(const TextLine& line) = 0;
  virtual Sweep finish() = 0;
};

// For each format: whether a line can only be of that format, and its reader. The table in text_formats.cpp
// puts them to use.

bool is_ibqueryerrors_line(std::string_view line);
std::unique_ptr<TextReader> ibqueryerrors_reader();

bool is_ibnetdiscover_line(std::string_view line);
std::unique_ptr<TextReader> ibnetdiscover_reader();

bool is_ibnetdiscover_ports_line(std::string_view line);
std::unique_ptr<TextReader> ibnetdiscover_ports_reader();

bool is_iblinkinfo_line(std::string_view line);
std::unique_ptr<TextReader> iblinkinfo_reader();

bool is_ibdiagnet_csv_line(std::string_view line);
std::unique_ptr<TextReader> ibdiagnet_csv_reader();

bool is_ibdiagnet_cables_line(std::string_view line);
std::unique_ptr<TextReader> ibdiagnet_cables_reader();

bool is_ibdiagnet_rates_line(std::string_view line);
std::unique_ptr<TextReader> ibdiagnet_rates_reader();

}  // namespace rdmakit
