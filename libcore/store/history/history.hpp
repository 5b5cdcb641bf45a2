#pragma once

#include "model/fabric/event.hpp"
#include "model/timeline.hpp"
#include "store/history/history_file.hpp"
#include "store/history/sweep_sheets.hpp"

namespace rdmakit {

/// Where a stored sweep came from.
enum class SweepOrigin {
  live,
  file,
  backfill,  ///< A file that is older than the sweeps before it, so that it has moved no state.
};

/// The sweeps in a history file. They are numbered in the order of recording, which their times may not
/// follow.
class History {
 public:
  History(const std::string& path, Database::Access access) : database_(open_history(path, access)) {}

  struct Entry {
    int64_t id = 0;
    WallTime time;
    int64_t first = 0;  ///< The sweep whose frames are whole.
    SweepOrigin origin = SweepOrigin::live;
  };
  /// The last that was recorded, other than a backfill, if there is any.
  std::optional<Entry> latest() const;
  /// The first, likewise.
  std::optional<Entry> earliest() const;
  std::optional<Entry> at_or_before(WallTime time) const;
  /// The one whose state it was judged against.
  std::optional<Entry> before(const Entry& entry) const;
  /// The first, likewise, with this number or a later one.
  std::optional<Entry> from(int64_t id) const;

  /// If its traffic counters have been dropped, the sweep has a gap that says so.
  Sweep sweep_of(const Entry& entry);
  FabricState state_after(const Entry& entry);

  // Nothing is kept until commit().

  Entry add(const Sweep& sweep, const FabricState& state, SweepOrigin origin,
            const std::vector<Event>& events, uint64_t size_limit);
  // The same in steps, with insert_events() before the last. The second uses no database, so it may run on
  // another thread.
  struct Frames {
    std::string main;
    std::string traffic;
  };
  Entry begin_entry(WallTime time, SweepOrigin origin, uint64_t size_limit);
  Frames encode(const Sweep& sweep, const FabricState& state);
  void finish_entry(const Entry& entry, const Frames& frames, const Sweep& sweep);

  /// Corrects the times of the latest sweeps, and of their events and faults.
  void redate(const Redating& redating);
  /// Drops the oldest data until the file fits. If the newest sweeps alone are too large, it returns their
  /// size.
  std::optional<uint64_t> shrink_to(uint64_t size_limit) const;
  void commit() const { database_.execute("COMMIT"); }

  const Database& database() const { return database_; }

 private:
  std::optional<Entry> entry_where(std::string_view rest, std::initializer_list<Value> parameters = {}) const;
  template <class Read>
  auto decoded(const Entry& entry, const Read& read);
  void unpack(const Entry& entry);
  bool should_start_anew(const Entry& last, uint64_t size_limit) const;

  Database database_;
  SweepSheets sheets_;
  std::optional<Entry> unpacked_;  ///< The sweep that the sheets hold.
  bool has_traffic_ = false;
};

}  // namespace rdmakit
