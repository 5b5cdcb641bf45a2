#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace rdmakit {

struct Character {
  std::optional<char32_t> code;  ///< Nothing for a byte that is not valid UTF-8.
  size_t length = 1;             ///< In bytes.
};

/// The first character of non-empty text.
Character first_character(std::string_view text);

/// Whether a terminal would act on the character, or reorder text for it, instead of showing it.
bool is_control(char32_t code);
/// Valid UTF-8 that is safe in a terminal: controls and invalid bytes become \xNN.
std::string printable(std::string_view text);

/// Text from a web page or a mail has spaces that do not break, and some that have no width. The first become
/// plain ones, and the others go.
std::string with_plain_spaces(std::string_view text);

/// Terminal cells that printable text takes.
size_t display_width(std::string_view text);
/// Printable text cut to `width` cells, ending in ~ if anything was cut.
std::string truncate_to_width(std::string_view text, size_t width);

}  // namespace rdmakit
