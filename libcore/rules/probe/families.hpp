#pragma once

#include "analysis/probe/facts.hpp"
#include "base/text.hpp"
#include "check/family.hpp"

namespace rdmakit {

using ProbeFamily = Family<ProbeFacts>;

// Each is in the file of its name.
extern const ProbeFamily absences_family;
extern const ProbeFamily bad_paths_family;
extern const ProbeFamily under_load_family;

/// For a finding that was worded when it was made.
inline Sentences word_as_made(const Finding& finding) {
  return finding.detail_as<Sentences>();
}

}  // namespace rdmakit
