#pragma once

#include <string>

#include "model/fabric/sweep.hpp"
#include "source/mad/attributes.hpp"

namespace rdmakit {

enum class MadOutcome {
  answered,
  no_answer,
  unsupported,
  rejected,
  busy,
  bad_redirect,
  garbled,
  not_sent,
  deadline
};

/// How a query ended.
struct MadResult {
  MadOutcome outcome = MadOutcome::answered;
  uint16_t status = 0;
  const AttributeInfo* attribute = nullptr;

  bool ok() const { return outcome == MadOutcome::answered; }
  /// The node said that it lacks an attribute that it need not have.
  bool declined() const;
  /// Why it failed: "no answer".
  std::string reason() const;
};

/// With the decoded attribute, if it was answered.
template <class Value>
struct Reply : MadResult {
  Value value{};
};

/// Records a failed query as `gap`. What the deadline cut short is left to one gap for the whole sweep.
void record_failure(Sweep& sweep, Gap gap, const MadResult& result);

}  // namespace rdmakit
