#include "base/unicode.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

namespace rdmakit {
namespace {

bool within(char32_t code, char32_t first, char32_t last) {
  return code >= first && code <= last;
}

bool is_plain_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// wcwidth() would need a UTF-8 locale, which cron does not give.
size_t cells(char32_t code) {
  return code < 0x80 ? 1 : static_cast<size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};  // Nearly all output is ASCII, and every byte of it comes here.
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                   static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (length < 0) return {};
  return {static_cast<char32_t>(code), static_cast<size_t>(length)};
}

bool is_control(char32_t code) {
  return code < 0x20 || within(code, 0x7f, 0x9f) || code == 0x61c || within(code, 0x200b, 0x200f) ||
         within(code, 0x2028, 0x202e) || within(code, 0x2066, 0x2069) || code == 0xfeff;
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code && !is_control(*code)) {
      result.append(text, 0, length);
    } else {
      for (const char byte : text.substr(0, length)) {
        result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      }
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string with_plain_spaces(std::string_view text) {
  constexpr char32_t zero_width_space = 0x200b;
  constexpr char32_t byte_order_mark = 0xfeff;
  std::string result;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    const char32_t character = code.value_or(U'?');
    const auto* property = utf8proc_get_property(static_cast<utf8proc_int32_t>(character));
    const bool is_space = property->category == UTF8PROC_CATEGORY_ZS;
    if (is_space && property->decomp_type == UTF8PROC_DECOMP_TYPE_NOBREAK) {
      result += ' ';
    } else if (character != zero_width_space && character != byte_order_mark) {
      result.append(text, 0, length);
    }
    text.remove_prefix(length);
  }
  return result;
}

size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    width += cells(code.value_or(U'?'));
    text.remove_prefix(length);
  }
  return width;
}

std::string truncate_to_width(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  if (width == 0) return {};
  size_t end = 0;
  for (size_t used = 0;;) {
    const auto [code, length] = first_character(text.substr(end));
    used += cells(code.value_or(U'?'));
    if (used >= width) break;
    end += length;
  }
  return std::string(text.substr(0, end)).append("~");
}

}  // namespace rdmakit
