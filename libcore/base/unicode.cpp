#include "base/unicode.hpp"

#include <fmt/format.h>

#include <array>

namespace rdmakit {
namespace {

bool within(char32_t code, char32_t first, char32_t last) {
  return code >= first && code <= last;
}

// wcwidth() would need a UTF-8 locale, which cron does not give.
size_t cells(char32_t code) {
  if (code < 0x300) return 1;
  if (code <= 0x36f || within(code, 0xfe00, 0xfe0f)) return 0;
  const bool wide = within(code, 0x1100, 0x115f) || within(code, 0x2e80, 0xa4cf) ||
                    within(code, 0xac00, 0xd7a3) || within(code, 0xf900, 0xfaff) ||
                    within(code, 0xff00, 0xff60) || within(code, 0x1f300, 0x1faff) ||
                    within(code, 0x20000, 0x3fffd);
  return wide ? 2 : 1;
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return {};
  char32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xc0) != 0x80) return {};
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  if (code < smallest[length] || code > 0x10ffff || within(code, 0xd800, 0xdfff)) return {};
  return {code, length};
}

void append_utf8(std::string& text, char32_t code) {
  const unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
  for (unsigned i = trailing; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

bool is_control(char32_t code) {
  return code < 0x20 || within(code, 0x7f, 0x9f) || code == 0x61c || within(code, 0x200b, 0x200f) ||
         within(code, 0x2028, 0x202e) || within(code, 0x2066, 0x2069) || code == 0xfeff;
}

std::string printable(std::string_view text) {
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

size_t display_width(std::string_view text) {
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
