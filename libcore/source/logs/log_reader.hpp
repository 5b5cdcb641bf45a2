#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "base/input_file.hpp"
#include "base/line_reader.hpp"
#include "source/logs/line_parser.hpp"

namespace rdmakit {

/// Reads logs of any length. It keeps only the first of the lines that say the same.
class LogReader {
 public:
  static constexpr size_t longest_line = LineReader::longest_line;
  static constexpr size_t most_clues = 60'000;

  /// What lies days outside `span` is not kept.
  explicit LogReader(std::optional<TimeSpan> span = {}) : span_(span) {}

  /// A file, a folder with all below it, or "-". What cannot be read becomes a problem.
  void read_path(const std::string& path);
  void read(InputFile file);
  /// The clues have no times yet.
  Logs finish() &&;

 private:
  struct OpenLine {
    size_t shape = 0;
    uint64_t number = 0;
    std::string text;
    std::string before;
  };
  /// What is known of the file that is being read.
  struct Progress {
    uint64_t line = 1;
    uint64_t last_skipped = 0;
    std::string previous;
    std::optional<OpenLine> open;
    std::set<std::string> started_hosts;
    uint64_t last_traceback = 0;
    size_t ignored_tracebacks = 0;
    bool has_ended = false;
    bool has_started_again = false;
  };

  void read_folder(const std::string& path);
  void skip_line();
  /// Returns how much of the text it has used.
  size_t take_lines(std::string_view text, bool is_last);
  void take_line(std::string_view line);
  void close_line(std::string_view after);
  bool is_no_error(const Clue& clue);
  void follow_restarts(const Clue& clue);
  void learn_hosts(const Clue& clue);
  bool is_far_from_span(const Clue& clue);
  void keep(const Clue& clue);

  std::optional<TimeSpan> span_;
  LineParser parser_;
  Logs logs_;
  Progress progress_;
  std::unordered_map<std::string, Clue> clues_;        ///< By all that they say.
  std::unordered_map<std::string, Clue> known_lines_;  ///< Floods repeat their lines.
  std::unordered_map<std::string, bool> known_stamps_;
  std::map<std::string, std::string> host_in_largest_group_;  ///< By rank.
  uint64_t largest_group_ = 0;
  bool has_left_out_attempts_ = false;
  bool is_full_ = false;
};

}  // namespace rdmakit
