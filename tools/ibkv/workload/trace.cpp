#include "ibkv/workload/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ibkv/workload/mix.hpp"
#include "source/input/table_reader.hpp"

namespace rdmakit::kv {
namespace {

/// The words between spaces, tabs, commas, semicolons and bars. A word in quotes may hold those. Returns
/// whether a comment follows them.
bool split_words(std::string_view line, Cells& words) {
  words.clear();
  while (!line.empty() && line.front() != '#') {
    const bool is_quoted = line.front() == '"';
    const size_t end = is_quoted ? line.find('"', 1) : std::min(line.find_first_of(" \t,;|"), line.size());
    if (end == std::string_view::npos) throw UsageError("a quotation mark is not closed");
    const auto word = trim(line.substr(0, end).substr(is_quoted ? 1 : 0));
    if (!word.empty()) words.emplace_back(word);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return !line.empty();
}

/// Where a heading such as "time,op,key" puts the columns that matter.
struct TraceColumns {
  size_t width = 0;
  size_t key = 0;
  std::optional<size_t> verb;

  bool has_others() const { return width > (verb ? 2U : 1U); }
};

/// Nothing unless the names include "key". "get key" is an operation.
std::optional<TraceColumns> columns_named(const Cells& names) {
  TraceColumns columns{.width = names.size(), .key = names.size()};
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = to_lower(trim(std::string_view(names[i]).substr(0, names[i].find(" #"))));
    if (parse_verb(name) || (i == 0 && name.starts_with('#'))) return std::nullopt;
    if (name == "key") columns.key = i;
    if (name == "op" || name == "operation" || name == "cmd" || name == "command") columns.verb = i;
  }
  return columns.key < columns.width ? std::optional(columns) : std::nullopt;
}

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

TraceStep step_of_words(const Cells& words) {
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
TraceStep step_of_cells(const Cells& cells, const TraceColumns& columns) {
  if (cells.size() != columns.width)
    throw UsageError("the heading has {} columns, but this line {}", columns.width, cells.size());
  if (cells[columns.key].empty()) throw UsageError("the key is empty");
  TraceStep step{key_of(cells[columns.key]), std::nullopt};
  if (columns.verb && !cells[*columns.verb].empty()) step.verb = verb_of(cells[*columns.verb]);
  for (size_t i = 0; !columns.verb && !step.verb && i < cells.size(); ++i) {
    if (i != columns.key) step.verb = parse_verb(cells[i]);
  }
  return step;
}

/// Only a heading that names both the operation and the key is sure enough to be looked for below a title.
size_t title_lines_of(const InputFile& file) {
  constexpr size_t longest_title = 10;
  const auto heading =
      find_heading(file.text, [](const Cells& names) { return columns_named(names).has_value(); });
  const bool is_sure =
      heading && columns_named(heading->cells)->verb && heading->lines_above <= longest_title;
  return is_sure ? heading->lines_above : 0;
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
    // Files may have been joined, each with its own heading.
    if (table_ && (line == heading_line_ || read_table_row(line))) return;
    const bool has_comment = split_words(trim(line), cells_);
    if (!has_started() && read_heading(line)) return;
    if (has_comment && (word_columns_ || table_ || cells_.empty())) doubt_comment();
    if (cells_.empty()) return;
    add(word_columns_ && word_columns_->has_others() ? step_of_cells(cells_, *word_columns_)
                                                     : step_of_words(cells_));
  }

  bool has_started() const { return word_columns_ || table_ || !trace_.empty(); }

  bool read_heading(std::string_view line) {
    word_columns_ = columns_named(cells_);
    if (const auto heading =
            find_heading(line, [](const Cells& names) { return columns_named(names).has_value(); })) {
      table_ = columns_named(heading->cells);
      separator_ = heading->separator;
      heading_line_ = line;
    }
    return has_started();
  }

  /// False if the line is better read as words, as in a file that was typed with mixed separators.
  bool read_table_row(std::string_view line) {
    // A # after a space starts a comment only if a whole row stands before it.
    const std::string_view before = line.substr(0, std::min(line.find(" #"), line.find("\t# ")));
    if (before.size() < line.size() && is_whole_row(before)) {
      if (table_->key + 1 == table_->width) doubt_comment();
    } else {
      const size_t first_line = lines_.number();
      read_row(lines_, line, separator_, cells_);
      const bool is_typed = cells_.size() == 1 || separator_ == '\t' || !table_->has_others();
      if (!fit_cells() && is_typed && word_columns_ && lines_.number() == first_line) return false;
    }
    if (!std::ranges::all_of(cells_, &std::string::empty)) add(step_of_cells(cells_, *table_));
    return true;
  }

  bool is_whole_row(std::string_view text) { return split_cells(text, separator_, cells_) && fit_cells(); }

  /// Trims the cells, and drops the empty ones with which a spreadsheet pads a row. Returns whether they fit.
  bool fit_cells() {
    for (std::string& cell : cells_) cell = std::string(trim(cell));
    while (cells_.size() > table_->width && cells_.back().empty()) cells_.pop_back();
    return cells_.size() == table_->width;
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
    if (table_ ? is_whole_row(line) : has_started() && is_one_word) doubt_comment();
  }

  void doubt_comment() {
    if (doubtful_comments_++ == 0) first_doubtful_comment_ = lines_.place();
  }

  LineReader lines_;
  const Warn& warn_;
  size_t title_lines_;  ///< Those that are still to come.
  Trace trace_;
  Cells cells_;
  std::optional<TraceColumns> word_columns_;  ///< For lines that are read as words.
  std::optional<TraceColumns> table_;         ///< For those in which an empty cell keeps its place.
  char separator_ = ',';
  std::string heading_line_;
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
