#include "ibkv/workload/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ibkv/workload/mix.hpp"
#include "ibkv/workload/trace_line.hpp"

namespace rdmakit::kv {
namespace {

uint64_t key_of(std::string_view word) {
  if (const auto number = parse_unsigned(word)) return *number;
  const Bytes name(reinterpret_cast<const uint8_t*>(word.data()), word.size());
  if (std::any_of(name.begin(), name.end(), [](uint8_t byte) { return byte < ' '; }))
    throw UsageError("the key {} is not text", excerpt(word));
  return checksum(name);
}

Verb verb_of(std::string_view word) {
  if (const auto verb = parse_verb(word)) return *verb;
  throw UsageError("{} is not set, get, del or probe", excerpt(word));
}

TraceStep step_of_words(const Words& words) {
  if (words.size() > 2) {
    throw UsageError(
        "expected KEY or OPERATION KEY, but found {} words; a table needs a heading such as time,op,key",
        words.size());
  }
  const auto verb = parse_verb(words[0]);
  if (words.size() == 1) {
    if (verb) throw UsageError("{} needs a key", excerpt(words[0]));
    return {key_of(words[0]), std::nullopt};
  }
  if (const auto trailing = parse_verb(words[1]); trailing && !verb) return {key_of(words[0]), trailing};
  return {key_of(words[1]), verb_of(words[0])};
}

/// Without a column that is named for it, the operation is whichever other cell spells one.
TraceStep step_of_cells(const Words& cells, const Heading& heading) {
  if (cells.size() != heading.width)
    throw UsageError("the heading has {} columns, but this line {}", heading.width, cells.size());
  if (cells[heading.key].empty()) throw UsageError("the key is empty");
  TraceStep step{key_of(cells[heading.key]), std::nullopt};
  if (heading.verb && !cells[*heading.verb].empty()) step.verb = verb_of(cells[*heading.verb]);
  for (size_t i = 0; !heading.verb && !step.verb && i < cells.size(); ++i) {
    if (i != heading.key) step.verb = parse_verb(cells[i]);
  }
  return step;
}

/// How many lines that are not blank stand above a CSV heading. Only one that names both the operation and
/// the key is sure enough to be looked for below the first line.
size_t title_lines_of(const InputFile& file) {
  constexpr size_t longest_title = 10;
  LineReader lines(file);
  for (size_t number = 0; number <= longest_title; ++number) {
    const auto line = lines.next();
    if (!line) break;
    const auto layout = line->starts_with('#') ? std::nullopt : CsvLayout::of_heading(*line);
    if (layout) return layout->heading().verb ? number : 0;
  }
  return 0;
}

class TraceReader {
 public:
  TraceReader(const InputFile& file, const Warn& warn)
      : lines_(file), warn_(warn), title_lines_(title_lines_of(file)) {
    trace_.reserve(std::min(longest_trace, file.text.size() / 2 + 1));
  }

  Trace read() && {
    while (const auto line = lines_.next_untrimmed()) {
      if (!trim(*line).empty()) lines_.locate_errors([&] { read_line(*line); });
    }
    if (doubtful_comments_ > 0) {
      warn_(fmt::format(
          "{}: took the text from # on for a comment ({} in all); put a cell that holds # in quotes",
          first_doubtful_comment_, counted(doubtful_comments_, "such line")));
    }
    return std::move(trace_);
  }

 private:
  void read_line(std::string_view line) {
    const bool is_title = title_lines_ > 0;
    if (is_title) --title_lines_;
    // A spreadsheet may start a file with "sep=;".
    if (trace_.empty() && trim(line).starts_with("sep=")) return;
    if (trim(line).starts_with('#')) return skip_comment(trim(line));
    if (is_title) return skip_title(line);
    if (csv_ && read_csv_row(line)) return;
    const std::string_view comment = split_words(trim(line), words_);
    if (trace_.empty() && !heading_ && !csv_ && read_heading(line, comment)) return;
    if (!comment.empty() && (heading_ || csv_ || words_.empty())) doubt_comment();
    if (words_.empty()) return;
    add(heading_ && heading_->has_other_columns() ? step_of_cells(words_, *heading_) : step_of_words(words_));
  }

  bool read_heading(std::string_view line, std::string_view comment) {
    heading_ = heading_in(words_);
    csv_ = CsvLayout::of_heading(line);
    if (!csv_ && !comment.empty()) csv_ = CsvLayout::of_heading(line.substr(0, line.find(comment)));
    heading_line_ = line;
    return heading_ || csv_;
  }

  /// False if the line is better read as words, as in a file that was typed with mixed separators.
  bool read_csv_row(std::string_view line) {
    // Files may have been joined, each with its own heading.
    if (line == heading_line_) return true;
    if (read_row_with_comment(line)) return true;
    const std::string_view row = whole_row(line);
    const size_t width = csv_->heading().width;
    const Words& cells = csv_->cells_of(row);
    const bool is_typed =
        cells.size() == 1 || csv_->separator() == '\t' || !csv_->heading().has_other_columns();
    if (cells.size() != width && is_typed && heading_ && row.size() == line.size()) return false;
    add_cells(cells);
    return true;
  }

  /// A # after a space starts a comment only if a whole row stands before it.
  bool read_row_with_comment(std::string_view line) {
    const size_t mark = std::min(line.find(" #"), line.find("\t# "));
    if (mark == std::string_view::npos || csv_->is_unfinished(line.substr(0, mark))) return false;
    const Words& cells = csv_->cells_of(line.substr(0, mark));
    if (cells.size() != csv_->heading().width) return false;
    if (csv_->heading().key + 1 == cells.size()) doubt_comment();
    add_cells(cells);
    return true;
  }

  /// The line, with those that a quoted cell in it runs on into.
  std::string_view whole_row(std::string_view line) {
    constexpr size_t most_lines = 20;
    if (!csv_->is_unfinished(line)) return line;
    long_row_ = line;
    LineReader ahead = lines_;
    for (size_t count = 1; csv_->is_unfinished(long_row_); ++count) {
      const auto next = count < most_lines ? ahead.next_untrimmed() : std::nullopt;
      if (!next) throw UsageError("a quotation mark is not closed");
      long_row_.append(" ").append(*next);
    }
    lines_ = ahead;
    return long_row_;
  }

  void add_cells(const Words& cells) {
    if (!std::ranges::all_of(cells, &std::string_view::empty)) add(step_of_cells(cells, csv_->heading()));
  }

  void add(const TraceStep& step) {
    if (trace_.size() == longest_trace)
      throw UsageError("the trace is longer than the limit of {} operations", with_commas(longest_trace));
    trace_.push_back(step);
  }

  void skip_title(std::string_view line) const {
    if (line.find_first_not_of(" \t,;|\"") == std::string_view::npos) return;
    warn_(
        fmt::format("{}: {} is above the heading, and was taken for a title", lines_.place(), excerpt(line)));
  }

  /// A line such as "#7,get" may be meant as a row.
  void skip_comment(std::string_view line) {
    const bool is_one_word =
        line.size() > 1 && line[1] != '#' && line.find_first_of(" \t") == std::string_view::npos;
    const bool has_started = heading_ || csv_ || !trace_.empty();
    if (csv_ ? csv_->cells_of(line).size() == csv_->heading().width : has_started && is_one_word)
      doubt_comment();
  }

  void doubt_comment() {
    if (doubtful_comments_++ == 0) first_doubtful_comment_ = lines_.place();
  }

  LineReader lines_;
  const Warn& warn_;
  size_t title_lines_;  ///< Those that are still to come.
  Trace trace_;
  Words words_;
  std::optional<Heading> heading_;  ///< For lines that are read as words.
  std::optional<CsvLayout> csv_;
  std::string_view heading_line_;
  std::string long_row_;
  size_t doubtful_comments_ = 0;
  std::string first_doubtful_comment_;
};

}  // namespace

Trace parse_trace(const InputFile& file, const Warn& warn) {
  Trace trace = TraceReader(file, warn).read();
  if (trace.empty()) throw UsageError("{} holds no keys", file.name);
  return trace;
}

}  // namespace rdmakit::kv
