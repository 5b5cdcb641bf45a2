#include "source/fleet/snapshot_lines.hpp"

#include <algorithm>
#include <map>

#include "base/line_reader.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// No text in a snapshot can hold this, since its quotation marks would be escaped.
constexpr std::string_view snapshot_start = R"({"schema":)";

/// Takes "gpu7: " or " 12: " off the line.
std::string_view take_label(std::string_view& line) {
  const size_t start = std::min(line.find_first_not_of(' '), line.size());
  const size_t end = line.find_first_of(" \"{", start);
  if (end == std::string_view::npos || end < start + 2 || line.substr(end - 1, 2) != ": ") return {};
  const std::string_view label = line.substr(start, end - 1 - start);
  line.remove_prefix(end + 1);
  return label;
}

/// A JSON object whose end is yet to come.
struct OpenObject {
  size_t line = 0;
  std::string text;
  size_t depth = 0;
  bool is_in_string = false;
  bool is_escaped = false;

  /// Returns the length up to the object's end, if that is in this piece.
  std::optional<size_t> follow(std::string_view piece) {
    for (size_t at = 0; at < piece.size(); ++at) {
      const char c = piece[at];
      if (is_in_string) {
        is_in_string = is_escaped || c != '"';
        is_escaped = !is_escaped && c == '\\';
      } else if (c == '"') {
        is_in_string = true;
      } else if (c == '{') {
        ++depth;
      } else if (c == '}' && --depth == 0) {
        return at + 1;
      }
    }
    return std::nullopt;
  }
};

class SnapshotSplitter {
 public:
  SnapshotSplitter(const InputFile& file, const std::function<void(const SnapshotText&)>& take)
      : lines_(file, longest_snapshot), take_(take) {}

  void run() {
    while (auto line = lines_.next_untrimmed()) {
      const std::string_view label = take_label(*line);
      // Where a line was cut before its end, the next host's follows at once.
      for (std::string_view rest = *line; !rest.empty();) {
        const size_t next = std::min(rest.find(snapshot_start, 1), rest.size());
        add_piece(label, rest.substr(0, next), next < rest.size());
        rest.remove_prefix(next);
      }
    }
    while (!open_.empty()) give_up(open_.begin());
  }

 private:
  using OpenObjects = std::map<std::string, OpenObject, std::less<>>;

  void give_up(OpenObjects::iterator open) {
    take_({SnapshotText::Shape::cut, open->first, open->second.text, open->second.line});
    open_.erase(open);
  }

  void add_piece(std::string_view label, std::string_view piece, bool is_prefix) {
    auto open = open_.find(label);
    const size_t start = piece.find('{');
    // Without a label there are no pieces, but jq may have spread an object over indented lines.
    if (open != open_.end() && (piece.starts_with(snapshot_start) || (label.empty() && start == 0))) {
      give_up(open);
      open = open_.end();
    }
    if (open != open_.end()) return go_on(open, piece);
    if (start == std::string_view::npos || !trim(piece.substr(0, start)).empty()) {
      if (!is_prefix && !trim(piece).empty())
        take_({SnapshotText::Shape::other, label, trim(piece), lines_.number()});
      return;
    }
    piece.remove_prefix(start);
    OpenObject object{lines_.number()};
    if (const auto length = object.follow(piece))
      return take_({SnapshotText::Shape::whole, label, piece.substr(0, *length), object.line});
    if (open_.size() == most_fleet_hosts)
      throw lines_.error("there are more hosts than the limit of {}", with_commas(most_fleet_hosts));
    object.text = piece;
    open_.emplace(label, std::move(object));
  }

  void go_on(OpenObjects::iterator open, std::string_view piece) {
    OpenObject& object = open->second;
    const auto length = object.follow(piece);
    object.text += piece.substr(0, length.value_or(piece.size()));
    if (object.text.size() > longest_snapshot)
      throw lines_.error("a snapshot is larger than the limit of {} MiB", longest_snapshot / mebibyte);
    if (!length) return;
    take_({SnapshotText::Shape::whole, open->first, object.text, object.line});
    open_.erase(open);
  }

  LineReader lines_;
  const std::function<void(const SnapshotText&)>& take_;
  OpenObjects open_;  ///< By label.
};

}  // namespace

void split_snapshots(const InputFile& file, const std::function<void(const SnapshotText&)>& take) {
  SnapshotSplitter(file, take).run();
}

}  // namespace rdmakit
