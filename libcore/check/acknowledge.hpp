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
  /// Their file could not be read, so faults stay acknowledged as they were.
  bool are_unreadable = false;
};

/// The name is in lower case: HOST, HOST DEVICE, a GUID, a whole description or, on its own host, a DEVICE.
/// /PORT may follow.
bool names_place(std::string_view name, const Place& place);

/// Makes info of the findings that the entries cover. With a book, an entry covers the faults that were known
/// when it was first read, or if there were none, each fault as it first shows itself.
void acknowledge(Findings& findings, const KnownFaults& known, FaultBook* book = nullptr);

}  // namespace rdmakit
