#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/fields.hpp"

namespace rdmakit {

/// How wide a table's columns are, and how a line is set in them.
class TableLayout {
 public:
  using TextOf = std::function<std::string(size_t column)>;
  using ToneOf = std::function<Tone(size_t column)>;

  /// Starts from the widths of an earlier table, if it had as many columns.
  TableLayout(std::vector<Cell> cells, std::vector<size_t> widths);

  /// These widen the columns to hold a line.
  void measure_headings(const TextOf& text_of);
  void measure_row(const TextOf& text_of);
  const std::vector<size_t>& widths() const { return widths_; }

  /// Narrows the columns that allow it, as far as is needed and they stay readable.
  void fit(size_t terminal_width);
  void write_line(Page& page, const TextOf& text_of, const ToneOf& tone_of) const;

 private:
  size_t total_width() const;

  std::vector<Cell> cells_;
  std::vector<size_t> widths_;
  std::vector<size_t> narrowest_;
  size_t edge_ = 0;  ///< The terminal's, after fit().
};

}  // namespace rdmakit
