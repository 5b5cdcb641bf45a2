#pragma once

#include <vector>

#include "analysis/probe/flow_survey.hpp"
#include "analysis/probe/locate.hpp"

namespace rdmakit {

/// The flows that fail for one reason, and where that may be.
struct Trouble {
  std::vector<const ProbeFlow*> flows;
  /// None if they have nothing in common that no clean path has too. Several if those cannot be told apart.
  std::vector<PathPart> places;
  bool is_both_ways = false;

  /// The adapter that alone can be meant, if any.
  std::optional<AdapterId> adapter() const;
};

/// What the rules of a probe may look up. It refers to the run.
struct ProbeFacts {
  explicit ProbeFacts(const ProbeRun& of);
  ProbeFacts(const ProbeFacts&) = delete;
  ProbeFacts& operator=(const ProbeFacts&) = delete;

  const ProbeRun& run;
  const FlowSurvey survey;
  std::vector<Trouble> losses;
  std::vector<Trouble> delays;
  /// Those that lost many probes at first, and none when they were tested again.
  std::vector<const ProbeFlow*> recovered;
};

}  // namespace rdmakit
