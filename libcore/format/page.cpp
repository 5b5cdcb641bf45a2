#include "format/page.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace rdmakit {

Page& Page::write(std::string_view text, Tone tone) {
  constexpr std::array<std::string_view, 6> escapes{"",         "\033[1m",  "\033[2m",
                                                    "\033[32m", "\033[33m", "\033[1;31m"};
  const std::string safe = printable(text);
  const bool colored = style_.color && tone != Tone::plain && !safe.empty();
  if (colored) sink_.write(escapes[static_cast<size_t>(tone)]);
  sink_.write(safe);
  if (colored) sink_.write("\033[0m");
  column_ += display_width(safe);
  return *this;
}

Page& Page::pad_to(size_t column) {
  if (column > column_) sink_.write_spaces(column - column_);
  column_ = std::max(column, column_);
  return *this;
}

void Page::paragraph(std::string_view text, size_t indent, Tone tone) {
  paragraph_to(width(), text, indent, tone);
}

void Page::paragraph_to(size_t edge, std::string_view text, size_t indent, Tone tone) {
  pad_to(indent);
  const std::string safe = printable(text);
  std::string line;
  for (const std::string_view word : split(safe, ' ')) {
    if (!line.empty() && column_ + display_width(line) + 1 + display_width(word) > edge) {
      write(line, tone).end_line();
      pad_to(indent);
      line.clear();
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  write(line, tone).end_line();
}

void Page::labelled(std::string_view label, std::string_view text) {
  constexpr size_t indent = 11;
  if (!text.empty()) pad_to(2).write(label, Tone::faint).paragraph(text, indent);
}

void Page::end_line() {
  sink_.write('\n');
  column_ = 0;
}

size_t Page::width() const {
  return std::clamp<size_t>(style_.terminal_width.value_or(80), 40, 120);
}

}  // namespace rdmakit
