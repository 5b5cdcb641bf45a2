#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/triage/clue.hpp"
#include "source/logs/patterns.hpp"

namespace rdmakit {

/// Turns single lines into clues, by the tables of shapes.
class LineParser {
 public:
  LineParser();

  /// The place of the line's shape in the table.
  std::optional<size_t> shape_of(std::string_view line);
  /// `before` and `after` are its neighbours, if they have no shape. They hold the rest of a line that was
  /// wrapped.
  Clue parse(size_t shape, std::string_view line, std::string_view before, std::string_view after);

 private:
  std::string_view without_markup(std::string_view line, std::string& room) const;
  void take_prefixes(std::string_view head, Clue& clue);

  PatternSet markers_;
  PatternSet prefix_set_;
  std::vector<Pattern> prefixes_;
  std::vector<std::vector<Pattern>> patterns_;  ///< By shape: its marker, and then its fields.
  Pattern markup_;
  /// A flood of lines has few different starts, and taking those apart is the slow step.
  std::unordered_map<std::string, Clue> known_heads_;
};

}  // namespace rdmakit
