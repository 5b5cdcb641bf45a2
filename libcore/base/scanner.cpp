#include "base/scanner.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {
namespace {

std::string_view without_leading_blanks(std::string_view text) {
  while (!text.empty() && (text[0] == ' ' || text[0] == '\t')) text.remove_prefix(1);
  return text;
}

/// What follows `words` at the very start of `text`.
std::optional<std::string_view> after_words(std::string_view text, std::string_view words) {
  for (const char& expected : words) {
    if (expected == ' ') {
      text = without_leading_blanks(text);
    } else if (equals_ignoring_case(text.substr(0, 1), {&expected, 1})) {
      text.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace

bool Scanner::skip(std::string_view words) {
  const auto after = after_words(without_leading_blanks(rest_), words);
  if (after) rest_ = *after;
  return after.has_value();
}

bool Scanner::skip_past(std::string_view words) {
  for (std::string_view text = rest_; !text.empty(); text.remove_prefix(1)) {
    if (const auto after = after_words(text, words)) {
      rest_ = *after;
      return true;
    }
  }
  return false;
}

std::string_view Scanner::run_of(std::string_view characters) {
  rest_ = without_leading_blanks(rest_);
  return rest_.substr(0, rest_.find_first_not_of(characters));
}

std::optional<uint64_t> Scanner::decimal() {
  const auto token = run_of("0123456789");
  return consume(token, parse_integer(token));
}

std::optional<uint64_t> Scanner::hex() {
  const auto token = run_of("0123456789abcdefABCDEFxX");
  return consume(token, parse_hex(token));
}

std::optional<double> Scanner::real() {
  const auto token = run_of("0123456789.");
  return consume(token, parse_real(token));
}

std::string_view Scanner::word() {
  const auto token = run_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  rest_.remove_prefix(token.size());
  return token;
}

std::optional<std::string_view> Scanner::quoted() {
  rest_ = without_leading_blanks(rest_);
  const size_t close = rest_.rfind('"');
  if (!rest_.starts_with('"') || close == 0) return std::nullopt;
  const std::string_view text = rest_.substr(1, close - 1);
  rest_.remove_prefix(close + 1);
  return text;
}

std::string_view Scanner::rest() const {
  return trim(rest_);
}

}  // namespace rdmakit
