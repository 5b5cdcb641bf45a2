#include "source/logs/line_parser.hpp"

#include <fmt/format.h>

#include "source/logs/shapes.hpp"

namespace rdmakit {
namespace {

std::vector<std::string_view> all_markers() {
  std::vector<std::string_view> markers;
  for (const Shape& shape : line_shapes()) markers.push_back(shape.marker);
  return markers;
}

}  // namespace

LineParser::LineParser()
    : markers_(all_markers()),
      prefix_set_(prefix_shapes()),
      prefixes_(prefix_shapes().begin(), prefix_shapes().end()),
      // A terminal's colours, and the link that Markdown makes of an address.
      markup_(R"((?:\x1b|\^\[|\\u001b)\[[\d;]*[A-Za-z]|\[([\w.:-]+)\]\(https?://[^)]*\))") {
  for (const Shape& shape : line_shapes()) {
    std::vector<Pattern>& own = patterns_.emplace_back();
    own.emplace_back(shape.marker);
    for (const std::string_view field : shape.fields) own.emplace_back(field);
  }
}

std::optional<size_t> LineParser::shape_of(std::string_view line) {
  const std::vector<int>& found = markers_.matches(line);
  return found.empty() ? std::nullopt : std::optional<size_t>(found[0]);
}

std::string_view LineParser::without_markup(std::string_view line, std::string& room) const {
  if (!markup_.search(line)) return line;
  room = line;
  markup_.replace_all(room, R"(\1)");
  return room;
}

void LineParser::take_prefixes(std::string_view head, Clue& clue) {
  constexpr size_t longest_head = 1000;
  constexpr size_t most_heads = 512;
  if (head.size() > longest_head) head.remove_prefix(head.size() - longest_head);
  if (known_heads_.size() > most_heads) known_heads_.clear();
  const auto [entry, is_new] = known_heads_.try_emplace(std::string(head));
  Clue& known = entry->second;
  for (const int index : is_new ? prefix_set_.matches(head) : std::vector<int>()) {
    std::pair<std::string, std::string_view> last;
    const auto take = [&](const std::string& group, std::string_view text) { last = {group, text}; };
    const auto place = static_cast<size_t>(index);
    // The start of another process's line may stand before this one's.
    std::string_view rest = head;
    while (const auto end = prefixes_[place].search(rest, take)) {
      if (prefix_shapes()[place].starts_with('^')) break;
      rest.remove_prefix(*end);
    }
    take_group(known, last.first, last.second);
  }
  // What a launcher says of another host or task is not of its own.
  if (clue.host().empty()) clue.speaker = known.speaker;
  take_group(clue, "address", known.address);
  take_group(clue, "stamp", known.stamp);
}

Clue LineParser::parse(size_t shape, std::string_view line, std::string_view before, std::string_view after) {
  const Shape& declared = line_shapes()[shape];
  Clue clue{.sign = declared.sign, .is_of_system = declared.is_of_system, .status = declared.status};
  const Pattern::Take take = [&](const std::string& group, std::string_view text) {
    take_group(clue, group, text);
  };
  std::string room;
  line = without_markup(line, room);
  const size_t marker_end = patterns_[shape][0].search(line, take).value_or(0);
  // Another process's line may have cut this one short.
  for (const std::string_view start : {" NCCL INFO ", " NCCL WARN "})
    line = line.substr(0, line.find(start, marker_end));
  for (size_t field = 1; field < patterns_[shape].size(); ++field) {
    const Pattern& pattern = patterns_[shape][field];
    if (pattern.search(line, take) || after.empty()) continue;
    if (!pattern.search(fmt::format("{} {}", line, after), take))
      pattern.search(fmt::format("{}{}", line, after), take);
  }
  const std::string_view head = line.substr(0, marker_end);
  const bool is_wrapped =
      before.find(" NCCL") != std::string_view::npos || before.find("] transport/") != std::string_view::npos;
  take_prefixes(
      is_wrapped && head.find("] ") == std::string_view::npos ? fmt::format("{} {}", before, head) : head,
      clue);
  return clue;
}

}  // namespace rdmakit
