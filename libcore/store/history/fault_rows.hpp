#pragma once

#include <optional>
#include <string>

#include "model/fault.hpp"
#include "store/history/database.hpp"

// A history's faults: the book as the latest sweep left it, and each state that a fault has been in.
namespace rdmakit {

/// Version 1 kept no faults, and a migration works out those of its last sweeps only.
struct FaultCoverage {
  int64_t first_tracked = INT64_MAX;
  int64_t last_migrated = INT64_MAX;  ///< The last sweep that was stored as version 1.
};
FaultCoverage select_fault_coverage(const Database& history);
void update_first_tracked(const Database& history, int64_t sweep);

/// Empty if there is no book yet. It is unpacked apart, since that needs no database.
std::string select_book_frame(const Database& history);
/// Throws UsageError if it is damaged.
FaultBook unpack_book(std::string_view frame);
/// The book that the faults' states give, for when its own frame is damaged.
FaultBook rebuild_book(const Database& history);

/// Stores the faults that were revised, as they are from that sweep on.
void insert_revised_faults(const Database& history, const FaultBook& book, int64_t sweep);
void update_book(const Database& history, const FaultBook& book);

/// As they were after `sweep`, oldest first: those that were not closed, and those closed after the sweep
/// `closed_after`. They are as they last changed, so their counts may lack later readings.
Faults select_faults(const Database& history, int64_t sweep, int64_t closed_after);

void redate_faults(const Database& history, int64_t first_sweep, const Redating& redating);
/// Those that matter only to earlier sweeps than this.
void delete_faults_before(const Database& history, int64_t sweep);

}  // namespace rdmakit
