#include "ibkv/workload/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ibkv/workload/mix.hpp"

namespace rdmakit::kv {
namespace {

using Words = std::vector<std::string_view>;

/// The length of the separator that non-empty text starts with, or 0.
size_t separator_length(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  const char first = text.front();
  if (first == ' ' || first == '\t' || first == ',' || first == ';' || first == '|') return 1;
  return text.starts_with(no_break_space) ? no_break_space.size() : 0;
}

/// Splits a line up to its comment. A word in quotes may hold separators.
void split_words(std::string_view line, const LineReader& lines, Words& words) {
  words.clear();
  while (!line.empty() && line.front() != '#') {
    size_t length = separator_length(line);
    if (line.front() == '"') {
      const size_t closing = line.find('"', 1);
      if (closing == std::string_view::npos) throw lines.error("a quotation mark is not closed");
      if (const auto word = trim(line.substr(1, closing - 1)); !word.empty()) words.push_back(word);
      length = closing + 1;
    } else if (length == 0) {
      while (length < line.size() && separator_length(line.substr(length)) == 0) ++length;
      words.push_back(line.substr(0, length));
    }
    line.remove_prefix(length);
  }
}

/// Where a heading such as "time,op,key" puts the columns that matter.
struct Heading {
  size_t width = 0;
  size_t key = 0;
  std::optional<size_t> verb;

  bool has_other_columns() const { return width > (verb ? 2U : 1U); }
};

/// Nothing unless the line names a column "key". "get key" is an operation.
std::optional<Heading> heading_in(const Words& words) {
  Heading heading{.width = words.size(), .key = words.size()};
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string name = to_lower(words[i]);
    if (parse_verb(name)) return std::nullopt;
    if (name == "key") heading.key = i;
    if (name == "op" || name == "operation" || name == "cmd" || name == "command") heading.verb = i;
  }
  return heading.key < heading.width ? std::optional(heading) : std::nullopt;
}

/// Leaves only the operation and the key.
void drop_other_columns(const Heading& heading, const LineReader& lines, Words& words) {
  if (words.size() != heading.width)
    throw lines.error("the heading has {} columns, but this line {}", heading.width, words.size());
  const std::string_view key = words[heading.key];
  const auto verb = heading.verb ? words.begin() + static_cast<ptrdiff_t>(*heading.verb)
                                 : std::find_if(words.begin(), words.end(), parse_verb);
  if (verb != words.end()) {
    words = {*verb, key};
  } else {
    words = {key};
  }
}

uint64_t key_of(std::string_view word, const LineReader& lines) {
  if (const auto number = parse_unsigned(word)) return *number;
  const Bytes name(reinterpret_cast<const uint8_t*>(word.data()), word.size());
  if (std::any_of(name.begin(), name.end(), [](uint8_t byte) { return byte < ' '; }))
    throw lines.error("the key {} is not text", excerpt(word));
  return checksum(name);
}

TraceStep step_of(const Words& words, const LineReader& lines) {
  if (words.size() > 2) throw lines.error("expected KEY or OPERATION KEY, but found {} words", words.size());
  const auto verb = parse_verb(words[0]);
  if (words.size() == 1) {
    if (verb) throw lines.error("{} needs a key", excerpt(words[0]));
    return {key_of(words[0], lines), std::nullopt};
  }
  if (verb) return {key_of(words[1], lines), verb};
  if (const auto trailing = parse_verb(words[1])) return {key_of(words[0], lines), trailing};
  throw lines.error("{} is not set, get, del or probe", excerpt(words[0]));
}

}  // namespace

Trace parse_trace(const InputFile& file) {
  Trace trace;
  trace.reserve(std::min(longest_trace, file.text.size() / 2 + 1));
  LineReader lines(file);
  Words words;
  std::optional<Heading> heading;
  while (const auto line = lines.next()) {
    split_words(*line, lines, words);
    // A spreadsheet may start a file with "sep=;".
    if (words.empty() || (trace.empty() && words[0] == "sep=")) continue;
    if (trace.empty() && !heading) {
      heading = heading_in(words);
      if (heading) continue;
    }
    if (heading && heading->has_other_columns()) drop_other_columns(*heading, lines, words);
    if (trace.size() == longest_trace)
      throw lines.error("the trace is longer than the limit of {} operations", with_commas(longest_trace));
    trace.push_back(step_of(words, lines));
  }
  if (trace.empty()) throw UsageError("{} holds no keys", file.name);
  return trace;
}

}  // namespace rdmakit::kv
