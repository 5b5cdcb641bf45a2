#include "store/history/history.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/history/event_rows.hpp"
#include "store/history/fault_rows.hpp"
#include "store/history/route_rows.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 3> origin_names{"live", "file", "backfill"};

/// Frames keep the time that the clock showed, and their entry the one that proved right.
void follow_entry(Sweep& sweep, const History::Entry& entry) {
  const WallTime shown = sweep.time.value_or(entry.time);
  if (std::chrono::abs(entry.time - shown) >= std::chrono::seconds(1))
    sweep.redate({{shown, shown}, entry.time - shown});
}

}  // namespace

std::optional<History::Entry> History::entry_where(std::string_view rest,
                                                   std::initializer_list<Value> parameters) const {
  Statement row(database_, fmt::format("SELECT id, time, first, origin FROM sweeps {} LIMIT 1", rest));
  if (!row.with(parameters).step()) return std::nullopt;
  return Entry{row.integer(0).value_or(0), row.time(1), row.integer(2).value_or(0),
               enumerator_named<SweepOrigin>(origin_names, row.bytes(3)).value_or(SweepOrigin::file)};
}

std::optional<History::Entry> History::latest() const {
  const auto in_order = entry_where("WHERE origin != 'backfill' ORDER BY id DESC");
  return in_order ? in_order : entry_where("ORDER BY id DESC");
}

std::optional<History::Entry> History::earliest() const {
  return entry_where("WHERE origin != 'backfill' ORDER BY id");
}

std::optional<History::Entry> History::at_or_before(WallTime time) const {
  return entry_where("WHERE time <= ? ORDER BY time DESC, id DESC", {to_unix_ms(time)});
}

std::optional<History::Entry> History::before(const Entry& entry) const {
  if (entry.origin == SweepOrigin::backfill) return std::nullopt;
  return entry_where("WHERE id < ? AND origin != 'backfill' ORDER BY id DESC", {entry.id});
}

std::optional<History::Entry> History::from(int64_t id) const {
  return entry_where("WHERE id >= ? AND origin != 'backfill' ORDER BY id", {id});
}

void History::unpack(const Entry& entry) {
  const auto held = std::exchange(unpacked_, std::nullopt);
  const bool goes_on = held && held->first == entry.first && held->id <= entry.id;
  if (!goes_on) {
    sheets_ = {};
    has_traffic_ = true;
  }
  int64_t next = goes_on ? held->id + 1 : entry.first;
  Statement rows(database_,
                 "SELECT id, sweeps.frame, traffic.frame FROM sweeps LEFT JOIN traffic USING (id) "
                 "WHERE id BETWEEN ? AND ? ORDER BY id");
  for (rows.with({next, entry.id}); rows.step() && rows.integer(0) == next; ++next) {
    apply_change(sheets_.main, rows.bytes(1), SweepSheets::most_rows);
    has_traffic_ = has_traffic_ && !rows.bytes(2).empty();
    if (has_traffic_) apply_change(sheets_.traffic, rows.bytes(2), SweepSheets::most_rows);
  }
  if (next != entry.id + 1) throw UsageError("it builds on sweep {}, which is missing", next);
  if (!has_traffic_) sheets_.traffic = {};
  unpacked_ = entry;
}

template <class Read>
auto History::decoded(const Entry& entry, const Read& read) {
  try {
    unpack(entry);
    return read(sheets_);
  } catch (const UsageError& error) {
    throw UsageError("{}: the sweep of {} is damaged: {}", database_.path(), to_local_text(entry.time),
                     error.what());
  }
}

Sweep History::sweep_of(const Entry& entry) {
  Sweep sweep = decoded(entry, sweep_in);
  follow_entry(sweep, entry);
  if (!has_traffic_) sweep.gaps.push_back({.kind = GapKind::traffic_dropped});
  return sweep;
}

FabricState History::state_after(const Entry& entry) {
  FabricState state = decoded(entry, state_in);
  if (entry.origin != SweepOrigin::backfill) follow_entry(state.last, entry);
  return state;
}

/// A long run of changes is slow to read, and can be dropped only as a whole.
bool History::should_start_anew(const Entry& last, uint64_t size_limit) const {
  constexpr int64_t longest_run = 60;
  constexpr uint64_t fewest_runs = 8;
  const auto bytes = database_.integer(
      "SELECT sum(length(sweeps.frame) + length(traffic.frame)) FROM sweeps JOIN traffic USING (id) WHERE id "
      ">= ?",
      {last.first});
  constexpr int64_t bytes_per_event = 300;
  const auto events = database_.integer("SELECT count(*) FROM events WHERE sweep >= ?", {last.first});
  return last.id - last.first + 1 >= longest_run ||
         static_cast<uint64_t>(bytes.value_or(0) + events.value_or(0) * bytes_per_event) >
             size_limit / fewest_runs;
}

History::Entry History::add(const Sweep& sweep, const FabricState& state, SweepOrigin origin,
                            const std::vector<Event>& events, uint64_t size_limit) {
  const Entry entry = begin_entry(sweep.time.value_or(WallTime()), origin, size_limit);
  insert_events(database_, entry.id, events);
  finish_entry(entry, encode(sweep, state), sweep);
  return entry;
}

History::Entry History::begin_entry(WallTime time, SweepOrigin origin, uint64_t size_limit) {
  const auto last = entry_where("ORDER BY id DESC");
  if (last && unpacked_ && unpacked_->first == last->first) decoded(*last, [](const SweepSheets&) {});
  const bool goes_on =
      last && unpacked_ && unpacked_->id == last->id && has_traffic_ && !should_start_anew(*last, size_limit);
  unpacked_.reset();
  if (!goes_on) sheets_ = {};
  const int64_t id = last ? last->id + 1 : 1;
  return {id, time, goes_on ? last->first : id, origin};
}

History::Frames History::encode(const Sweep& sweep, const FabricState& state) {
  const SweepSheets before = std::exchange(sheets_, to_sheets(sweep, state, sheets_));
  return {encode_change(before.main, sheets_.main),
          encode_change(before.traffic, sheets_.traffic, traffic_hints())};
}

void History::finish_entry(const Entry& entry, const Frames& frames, const Sweep& sweep) {
  const int64_t id = entry.id;
  Statement(database_, "INSERT INTO sweeps VALUES (?, ?, ?, ?, ?)")
      .with({id, to_unix_ms(entry.time), entry.first, origin_names[static_cast<size_t>(entry.origin)]})
      .with_blob(5, frames.main)
      .step();
  Statement(database_, "INSERT INTO traffic VALUES (?, ?)").with({id}).with_blob(2, frames.traffic).step();
  unpacked_ = entry;
  has_traffic_ = true;
  seal_events(database_, id);
  insert_routes(database_, id, sweep);
}

void History::redate(const Redating& redating) {
  const int64_t from = to_unix_ms(redating.wrong.from);
  const int64_t until = to_unix_ms(redating.wrong.until);
  const int64_t first = 1 + database_
                                .integer(
                                    "SELECT id FROM sweeps WHERE time NOT BETWEEN ? AND ? AND origin != "
                                    "'backfill' ORDER BY id DESC LIMIT 1",
                                    {from, until})
                                .value_or(0);
  const int64_t shift = std::chrono::floor<std::chrono::milliseconds>(redating.shift).count();
  database_.change("UPDATE sweeps SET time = time + ? WHERE id >= ? AND origin != 'backfill'",
                   {shift, first});
  database_.change("UPDATE events SET time = time + ? WHERE sweep >= ?", {shift, first});
  seal_events(database_, first);
  redate_faults(database_, first, redating);
}

std::optional<uint64_t> History::shrink_to(uint64_t size_limit) const {
  const int64_t keep_from = latest().value_or(Entry()).first;
  const auto pragma = [&](std::string_view name) {
    return static_cast<uint64_t>(database_.integer(fmt::format("PRAGMA {}", name)).value_or(0));
  };
  // The index of the log lies beside the file, and so does the log during a write.
  constexpr uint64_t log_index_bytes = 32'768;
  const uint64_t page_size = pragma("page_size");
  const uint64_t most_pages =
      (size_limit - std::min(size_limit, log_index_bytes + size_limit / 32)) / page_size;
  const auto used_pages = [&] { return pragma("page_count") - pragma("freelist_count"); };
  const auto end_of_oldest_run = [&](std::string_view table) {
    return database_.integer(
        fmt::format("SELECT id FROM sweeps WHERE id = first AND id > (SELECT min(id) FROM {}) "
                    "AND id <= ? ORDER BY id LIMIT 1",
                    table),
        {keep_from});
  };
  while (used_pages() > most_pages) {
    if (const auto end = end_of_oldest_run("traffic")) {
      database_.change("DELETE FROM traffic WHERE id < ?", {*end});
      database_.change("DELETE FROM routes WHERE last < ?", {*end});
    } else if (const auto end_of_sweeps = end_of_oldest_run("sweeps")) {
      database_.change("DELETE FROM sweeps WHERE id < ?", {*end_of_sweeps});
      database_.change("DELETE FROM events WHERE sweep < ?", {*end_of_sweeps});
      database_.change("DELETE FROM seals WHERE sweep < ?", {*end_of_sweeps});
      delete_faults_before(database_, *end_of_sweeps);
    } else {
      break;
    }
  }
  if (const uint64_t pages = pragma("page_count"); pages > most_pages)
    database_.execute(fmt::format("PRAGMA incremental_vacuum({})", pages - most_pages));
  return used_pages() > most_pages ? std::optional(used_pages() * page_size + log_index_bytes) : std::nullopt;
}

}  // namespace rdmakit
