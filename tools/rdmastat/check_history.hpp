#pragma once

#include <optional>

#include "cli/output.hpp"
#include "source/host/device_list.hpp"
#include "store/host/baseline_file.hpp"
#include "store/state_file.hpp"

namespace rdmakit::rdmastat {

/// What a state file adds to a check. Ports outside the selection are neither judged nor forgotten.
class CheckHistory {
 public:
  CheckHistory(const std::string& path, StateFile::Use use, const PortSelection& selection,
               const Output& output);

  const HostBaseline& before() const { return before_; }
  const HostBaseline& now() const { return now_; }
  bool was_loaded() const { return has_before_; }
  FaultBook& book() { return book_; }
  void note(const HostSnapshot& host);

  /// The time over which counters were compared, if they were.
  std::optional<Seconds> period() const;
  /// Ends the sentence that says what was checked.
  std::string scope() const;
  /// Whether the last check came within a timer's minute, and no fault waits for a sign of repair.
  bool is_fresh(WallTime now) const;
  /// Whether a later check would miss anything if this one were not saved.
  bool is_worth_saving() const;

  void save();

 private:
  void set_aside_unselected(const PortSelection& selection);

  StateFile file_;
  bool has_before_ = false;
  HostBaseline before_;
  HostBaseline now_;
  FaultBook book_;
  std::vector<BaselineEntry> unselected_;
};

}  // namespace rdmakit::rdmastat
