#include "ibkv/workload/trace_line.hpp"

#include "base/text.hpp"
#include "ibkv/workload/mix.hpp"
#include "source/saved/csv_rows.hpp"

namespace rdmakit::kv {
namespace {

constexpr std::string_view no_break_space = "\xc2\xa0";

/// The length of the separator that non-empty text starts with, or 0.
size_t separator_length(std::string_view text) {
  const char first = text.front();
  if (first == ' ' || first == '\t' || first == ',' || first == ';' || first == '|') return 1;
  return text.starts_with(no_break_space) ? no_break_space.size() : 0;
}

std::string_view trim_cell(std::string_view cell) {
  for (cell = trim(cell); cell.starts_with(no_break_space); cell = trim(cell))
    cell.remove_prefix(no_break_space.size());
  for (; cell.ends_with(no_break_space); cell = trim(cell)) cell.remove_suffix(no_break_space.size());
  return cell;
}

}  // namespace

std::string_view split_words(std::string_view line, Words& words) {
  words.clear();
  while (!line.empty() && line.front() != '#') {
    size_t length = separator_length(line);
    if (line.front() == '"') {
      const size_t closing = line.find('"', 1);
      if (closing == std::string_view::npos) throw UsageError("a quotation mark is not closed");
      if (const auto word = trim(line.substr(1, closing - 1)); !word.empty()) words.push_back(word);
      length = closing + 1;
    } else if (length == 0) {
      while (length < line.size() && separator_length(line.substr(length)) == 0) ++length;
      words.push_back(line.substr(0, length));
    }
    line.remove_prefix(length);
  }
  return line;
}

std::optional<Heading> heading_in(const Words& names) {
  Heading heading{.width = names.size(), .key = names.size()};
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = to_lower(names[i]);
    if (parse_verb(name)) return std::nullopt;
    if (name == "key") heading.key = i;
    if (name == "op" || name == "operation" || name == "cmd" || name == "command") heading.verb = i;
  }
  return heading.key < heading.width ? std::optional(heading) : std::nullopt;
}

std::optional<CsvLayout> CsvLayout::of_heading(std::string_view line) {
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvLayout layout(separator);
    layout.heading_.width = line.size() + 1;
    const auto heading = heading_in(layout.cells_of(line));
    if (!heading || heading->width < 2) continue;
    layout.heading_ = *heading;
    return layout;
  }
  return std::nullopt;
}

const Words& CsvLayout::cells_of(std::string_view row) {
  split_csv_line(row, separator_, true, texts_);
  cells_.clear();
  for (const std::string& text : texts_) cells_.push_back(trim_cell(text));
  while (cells_.size() > heading_.width && cells_.back().empty()) cells_.pop_back();
  return cells_;
}

bool CsvLayout::is_unfinished(std::string_view row) const {
  return ends_inside_quotes(row, separator_);
}

}  // namespace rdmakit::kv
