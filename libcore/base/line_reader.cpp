#include "base/line_reader.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace rdmakit {
namespace {

/// find() is many times faster than a loop, and stretches keep it from going far past the end that it seeks.
size_t first_line_end(std::string_view text) {
  constexpr size_t stretch = 256;
  for (size_t start = 0; start < text.size(); start += stretch) {
    const std::string_view part = text.substr(start, stretch);
    const size_t end = std::min(part.find('\n'), part.find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

bool is_ascii(std::string_view text) {
  uint64_t bits = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080'8080'8080'8080) == 0;
}

}  // namespace

std::optional<std::string_view> LineReader::next() {
  while (const auto line = next_untrimmed()) {
    if (!trim(*line).empty()) return trim(*line);
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::next_untrimmed() {
  const size_t end = find_line_end();
  if (unread_.empty()) return std::nullopt;
  ++number_;
  if (end > longest_)
    throw error("the line is longer than the limit of {} KiB", with_commas(longest_ / 1024));
  const std::string_view line = unread_.substr(0, end);
  is_cut_ = end == unread_.size();
  unread_.remove_prefix(end);
  // A terminal inside a terminal, as with ssh under script, doubles the CR.
  unread_.remove_prefix(unread_.starts_with("\r\r\n") ? 3
                        : unread_.starts_with("\r\n") ? 2
                        : is_cut_                     ? 0
                                                      : 1);
  if (is_ascii(line)) return line;
  return cleaned_ = with_plain_spaces(line);
}

/// Reads on until the next line and its line end are at hand.
size_t LineReader::find_line_end() {
  constexpr size_t longest_line_end = 3;
  for (;;) {
    const std::string_view window = unread_.substr(0, longest_ + 1);
    const size_t end = first_line_end(window);
    if (!stream_ || end + longest_line_end <= unread_.size()) return end;
    pieces_ = std::string(unread_);
    if (!read_piece(*stream_, pieces_)) stream_.reset();
    unread_ = pieces_;
  }
}

}  // namespace rdmakit
