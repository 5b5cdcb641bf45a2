#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmakit {

/// Without leading and trailing white space and NULs.
std::string_view trim(std::string_view text);
/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// With `to` in the place of each `from`, which must not be empty.
std::string replaced(std::string text, std::string_view from, std::string_view to);

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// The enumerator whose place in `names` has this name.
template <class Enum, class Names>
std::optional<Enum> enumerator_named(const Names& names, std::string_view name) {
  for (size_t code = 0; code < names.size(); ++code) {
    if (names[code] == name) return static_cast<Enum>(code);
  }
  return std::nullopt;
}

/// Orders runs of digits by value, so that node2 comes before node10. Negative, zero or positive.
int natural_compare(std::string_view a, std::string_view b);
inline bool natural_less(std::string_view a, std::string_view b) {
  return natural_compare(a, b) < 0;
}

/// Shell-style matching with * ? and [].
bool glob_matches(const std::string& pattern, const std::string& text);
/// The candidate that `word` is probably a misspelling of.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates);
/// "1 port", "3,600 ports".
std::string counted(uint64_t count, std::string_view noun);
/// "1,234,567".
std::string with_commas(uint64_t number);
/// Input quoted for an error message, and cut short if it is long.
std::string excerpt(std::string_view text);

/// The whole of `text` as a number that fits T.
template <std::integral T = uint64_t>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}
/// Decimal, or hexadecimal after 0x.
std::optional<uint64_t> parse_unsigned(std::string_view text);
/// Hexadecimal, with or without 0x.
std::optional<uint64_t> parse_hex(std::string_view text);
/// A finite number.
std::optional<double> parse_real(std::string_view text);

}  // namespace rdmakit
