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
  SnapshotSplitter(const InputFile& file, const std::function<void(SnapshotText)>& take)
      : lines_(file, longest_snapshot), take_(take) {}

  void run() {
    while (auto line = lines_.next_untrimmed()) {
      const std::string_view label = take_label(*line);
      add_line(label, *line);
    }
    while (!open_.empty()) give_up(open_.begin());
    for (const auto& [line, text] : doubtful_)
      take_({has_stray_pieces_ ? SnapshotText::Shape::cut : SnapshotText::Shape::whole, {}, text, line});
  }

 private:
  using OpenObjects = std::map<std::string, OpenObject, std::less<>>;

  void give_up(OpenObjects::iterator open) {
    take_({SnapshotText::Shape::cut, open->first, std::move(open->second.text), open->second.line});
    open_.erase(open);
  }

  /// Where a line was cut before its end, the next host's follows at once.
  void add_line(std::string_view label, std::string_view line) {
    bool follows_a_cut = false;
    while (!line.empty()) {
      const std::string_view piece = line.substr(0, line.find(snapshot_start, 1));
      line.remove_prefix(piece.size());
      const bool is_prefix = !line.empty() && piece.find('"') == std::string_view::npos;
      if (is_prefix) continue;
      add_piece(label, piece, follows_a_cut);
      if (line.empty()) break;
      const auto open = open_.find(label);
      follows_a_cut = open != open_.end() && label.empty();
      if (open != open_.end()) give_up(open);
      label = {};
    }
  }

  void add_piece(std::string_view label, std::string_view piece, bool follows_a_cut) {
    auto open = open_.find(label);
    const size_t start = piece.find('{');
    // Without a label there are no pieces, but jq may have spread an object over indented lines.
    if (open != open_.end() && (piece.starts_with(snapshot_start) || (label.empty() && start == 0))) {
      give_up(open);
      open = open_.end();
    }
    if (open != open_.end()) return go_on(open, piece);
    if (start == std::string_view::npos || (start > 0 && piece.find('"') != start + 1))
      return add_other(label, piece);
    piece.remove_prefix(start);
    OpenObject object{lines_.number()};
    if (const auto length = object.follow(piece)) {
      if (follows_a_cut) {
        doubtful_.emplace_back(object.line, piece.substr(0, *length));
      } else {
        take_({SnapshotText::Shape::whole, std::string(label), std::string(piece.substr(0, *length)),
               object.line});
      }
      return;
    }
    if (open_.size() == most_fleet_hosts)
      throw lines_.error("there are more hosts than the limit of {}", with_commas(most_fleet_hosts));
    object.text = piece;
    open_.emplace(label, std::move(object));
  }

  void add_other(std::string_view label, std::string_view text) {
    has_stray_pieces_ = has_stray_pieces_ || (label.empty() && text.ends_with('}'));
    if (!trim(text).empty())
      take_({SnapshotText::Shape::other, std::string(label), std::string(trim(text)), lines_.number()});
  }

  void go_on(OpenObjects::iterator open, std::string_view piece) {
    OpenObject& object = open->second;
    const auto length = object.follow(piece);
    object.text += piece.substr(0, length.value_or(piece.size()));
    if (object.text.size() > longest_snapshot)
      throw lines_.error("a snapshot is larger than the limit of {} MiB", longest_snapshot / mebibyte);
    if (!length) return;
    take_({SnapshotText::Shape::whole, open->first, std::move(object.text), object.line});
    open_.erase(open);
  }

  LineReader lines_;
  const std::function<void(SnapshotText)>& take_;
  OpenObjects open_;  ///< By label.
  /// Those that follow a cut on its line. If the ends of lines turn up by themselves, lines were mixed
  /// without labels, and such a one may have one host's name and another's settings.
  std::vector<std::pair<size_t, std::string>> doubtful_;
  bool has_stray_pieces_ = false;
};

}  // namespace

void split_snapshots(const InputFile& file, const std::function<void(SnapshotText)>& take) {
  SnapshotSplitter(file, take).run();
}

}  // namespace rdmakit
