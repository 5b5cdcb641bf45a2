#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace rdmakit {

/// Reads one line from left to right. Each step skips spaces first, and consumes nothing else if it fails.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) {}

  /// Matches in any letter case; a space in `words` stands for any number of them.
  bool skip(std::string_view words);
  bool skip_any(std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices, [this](std::string_view words) { return skip(words); });
  }
  /// Skips up to and including the first place where `words` matches.
  bool skip_past(std::string_view words);
  std::optional<uint64_t> decimal();
  /// With or without 0x.
  std::optional<uint64_t> hex();
  std::optional<double> real();
  /// A run of letters, digits and underscores.
  std::string_view word();
  /// From a quotation mark to the last one on the line, since names may hold more of them.
  std::optional<std::string_view> quoted();

  std::string_view rest() const;

 private:
  std::string_view run_of(std::string_view characters);
  template <class T>
  std::optional<T> consume(std::string_view token, std::optional<T> value) {
    if (value) rest_.remove_prefix(token.size());
    return value;
  }

  std::string_view rest_;
};

}  // namespace rdmakit
