#pragma once

#include <future>

#include "ibfabricerr/criteria.hpp"

// A history's faults. Version 1 kept none, so there `criteria` work them out from its last sweeps.
namespace rdmakit::ibfabricerr {

struct StoredFaults {
  FaultBook book;
  /// If there are earlier sweeps than this, whose faults were not worked out.
  std::optional<WallTime> known_from;

  std::string gap_sentence() const;
};

/// As they were after that sweep, with at least those that closed after the sweep `closed_after`.
StoredFaults faults_after(const std::shared_ptr<History>& history, const History::Entry& entry,
                          int64_t closed_after, const Criteria& criteria);

/// The latest book of a history that is open for writing. It is unpacked in the background.
std::future<FaultBook> book_to_continue(const std::shared_ptr<History>& history, const Criteria& criteria);

}  // namespace rdmakit::ibfabricerr
