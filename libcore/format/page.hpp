#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/sink.hpp"

namespace rdmakit {

enum class Tone { plain, strong, faint, good, warning, critical };

struct PageStyle {
  bool color = false;
  std::optional<size_t> terminal_width;  ///< Nothing in a pipe or file, where no cell is cut short.
};

/// Text for people. Whatever is written through it is made safe for a terminal.
class Page {
 public:
  Page(Sink& sink, PageStyle style) : sink_(sink), style_(style) {}

  const PageStyle& style() const { return style_; }
  Page& write(std::string_view text, Tone tone = Tone::plain);
  Page& pad_to(size_t column);
  /// Continues the line with words, wrapping to `indent` at the page's width, and ends it.
  void paragraph(std::string_view text, size_t indent = 0, Tone tone = Tone::plain);
  /// The same for text that must end at the column `edge`.
  void paragraph_to(size_t edge, std::string_view text, size_t indent, Tone tone);
  /// A paragraph under a heading, with its label in the margin. Nothing for empty text.
  void labelled(std::string_view label, std::string_view text);
  void end_line();
  /// Where paragraphs wrap.
  size_t width() const;
  size_t column() const { return column_; }

 private:
  Sink& sink_;
  PageStyle style_;
  size_t column_ = 0;
};

}  // namespace rdmakit
