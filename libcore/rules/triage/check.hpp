#pragma once

#include <string>
#include <vector>

#include "rules/triage/lead.hpp"

namespace rdmakit {

Rules triage_rules();

/// It refers to the facts.
struct TriageVerdict {
  explicit TriageVerdict(const TriageFacts& facts);

  Findings findings;  ///< The likeliest cause first.
  RootCause cause = RootCause::none;
  std::vector<std::string> drain;
};

}  // namespace rdmakit
