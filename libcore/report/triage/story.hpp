#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "model/problem.hpp"
#include "rules/triage/check.hpp"

// The words of a triage, for people and for programs.
namespace rdmakit {

struct LineRef {
  std::string file;
  std::optional<uint64_t> line;  ///< None for a history, a snapshot or a probe.
  std::string text;

  std::string place() const { return line ? fmt::format("{}:{}", file, *line) : file; }
};

struct Moment {
  std::optional<WallTime> time;
  LineRef source;
  size_t others = 0;  ///< Later lines of the same kind.
};

struct Story {
  Story(const TriageFacts& facts, const TriageVerdict& of);

  std::string verdict;
  /// Unless a finding's advice says it: what would decide.
  std::string next_step;
  /// The first of each kind of thing that went wrong.
  std::vector<Moment> timeline;
  /// What was read.
  std::string scope;
  Problems problems;
};

std::vector<LineRef> sources_of(const Finding& finding, const Logs& logs);

}  // namespace rdmakit
