#pragma once

#include <functional>
#include <optional>
#include <span>

#include "check/finding.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// An operator's acknowledgements, and what the matcher must know of the thing that is checked.
struct KnownFaults {
  std::span<const Acknowledgement> entries;
  /// Optional: the places that an entry names in ways that only a topology knows, such as by a LID.
  std::function<Places(const Acknowledgement&)> look_up;
  /// If all findings are about one host: an entry for it covers them all.
  std::optional<Place> host;
  /// Whether a finding that is info anyway shows its entry's reason, and counts as a use of that entry.
  bool covers_info = false;
  /// Optional: is told of each entry that names no place of any finding.
  std::function<void(const Acknowledgement&)> on_unused;
};

/// Makes info of the findings that the entries cover.
void acknowledge(Findings& findings, const KnownFaults& known);

}  // namespace rdmakit
