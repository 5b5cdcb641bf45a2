#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/triage/clue.hpp"

namespace rdmakit {

/// One kind of line, in all releases of the programs that print it.
struct Shape {
  Sign sign = Sign::mention;
  /// It is short, so that a line that was cut or wrapped still has it.
  std::string_view marker;
  /// Each is sought by itself, anywhere in the line, and may be missing. Its groups are named after the
  /// members of a clue, after `lid` for its own LID, or after one of the spellings of a status: `status`,
  /// `syndrome`, `words` or `efa`.
  std::vector<std::string_view> fields;
  bool is_of_system = false;
  std::optional<unsigned> status;
};

/// The first whose marker a line has counts.
const std::vector<Shape>& line_shapes();
/// What launchers and loggers put before a marker. They stack, and the last match of each counts.
const std::vector<std::string_view>& prefix_shapes();

/// Fills in one group of a match, unless the clue has that already.
void take_group(Clue& clue, std::string_view group, std::string_view text);

}  // namespace rdmakit
