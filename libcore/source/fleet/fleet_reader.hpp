#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/fleet/fleet.hpp"
#include "source/fleet/snapshot_parser.hpp"

namespace rdmakit {

/// Gathers the snapshots of many hosts. What cannot be understood costs only its host, and a problem.
class FleetReader {
 public:
  /// These throw UsageError past the limits. An `origin` is for messages.
  void read(const InputFile& file);
  void add(FleetHost host, const std::string& origin, std::string_view label = {});
  void add_problem(std::string error, std::string_view host = {});

  /// `expected` are the hosts that should have answered. Throws UsageError if there is nothing to compare.
  Fleet finish(const std::vector<std::string>& expected) &&;

 private:
  struct Answer {
    FleetHost host;
    std::string origin;
  };

  void take(ParsedSnapshot& parsed, const std::string& origin);
  void note_other_text(const SnapshotText& found, const std::string& origin);
  void explain_other_text(bool all_have_answered);

  std::map<std::string, Answer> answers_;  ///< By short name, in lower case.
  std::set<std::string> heard_;            ///< Those names, and the labels of all that sent JSON.
  std::set<std::string> usable_;           ///< The same for the snapshots that could be used.
  /// The first text that is no snapshot under each label, or each such text that has none.
  std::map<std::string, Problem> other_texts_;
  Problems problems_;
};

}  // namespace rdmakit
