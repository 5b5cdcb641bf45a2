#include "store/history/fault_rows.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "store/fault_json.hpp"
#include "store/history/packing.hpp"

// A row of `faults` holds from `sweep` up to the sweep before `until`. Frames are packed JSON.
namespace rdmakit {
namespace {

constexpr int64_t for_good = INT64_MAX;

template <class Write>
std::string packed_json(const Write& write) {
  Sink text;
  JsonWriter json(text);
  write(json);
  return packed(text.contents());
}

Json unpacked_json(std::string_view frame) {
  return parse_json({"the faults", unpacked(frame, large_file_limit)});
}

Fault fault_in(const Database& history, std::string_view frame) try {
  return parse_fault(unpacked_json(frame));
} catch (const UsageError& error) {
  throw DamagedFile(history.path(), fmt::format("a fault cannot be read: {}", error.what()));
}

std::string frame_of(const Fault& fault) {
  return packed_json([&](JsonWriter& json) { write_fault(json, fault); });
}

}  // namespace

FaultCoverage select_fault_coverage(const Database& history) {
  if (history.version() < 2) return {};
  Statement row(history, "SELECT first_tracked, last_migrated FROM book");
  if (!row.step()) throw DamagedFile(history.path(), "its faults are gone");
  return {row.integer(0).value_or(0), row.integer(1).value_or(0)};
}

void update_first_tracked(const Database& history, int64_t sweep) {
  history.change("UPDATE book SET first_tracked = ?", {sweep});
}

std::string select_book_frame(const Database& history) {
  if (history.version() < 2) return "";
  Statement row(history, "SELECT frame FROM book");
  return row.step() ? std::string(row.bytes(0)) : "";
}

FaultBook unpack_book(std::string_view frame) {
  return frame.empty() ? FaultBook() : parse_fault_book(unpacked_json(frame));
}

FaultBook rebuild_book(const Database& history) {
  return {.faults = select_faults(history, for_good - 1, for_good),
          .last_id = static_cast<uint64_t>(history.integer("SELECT max(id) FROM faults").value_or(0))};
}

void insert_revised_faults(const Database& history, const FaultBook& book, int64_t sweep) {
  Statement end(history, "UPDATE faults SET until = ? WHERE until = ? AND id = ?");
  Statement insert(history, "INSERT INTO faults VALUES (?, ?, ?, ?, ?)");
  for (const Fault& fault : book.faults) {
    if (!fault.is_revised) continue;
    end.with({sweep, for_good, fault.id}).step();
    if (fault.closed && !fault.is_real()) continue;
    insert.with({fault.id, sweep, for_good, fault.closed ? 1 : 0}).with_blob(5, frame_of(fault)).step();
  }
}

void update_book(const Database& history, const FaultBook& book) {
  Statement(history, "UPDATE book SET frame = ?")
      .with_blob(1, packed_json([&](JsonWriter& json) { write_fault_book(json, book); }))
      .step();
}

Faults select_faults(const Database& history, int64_t sweep, int64_t closed_after) {
  Statement rows(history,
                 "SELECT frame FROM faults WHERE until > ?1 AND sweep <= ?1 AND (NOT closed OR sweep > ?2)");
  Faults faults;
  for (rows.with({sweep, closed_after}); rows.step();) faults.push_back(fault_in(history, rows.bytes(0)));
  std::ranges::sort(faults, {}, &Fault::id);
  return faults;
}

void redate_faults(const Database& history, int64_t first_sweep, const Redating& redating) {
  std::vector<std::pair<int64_t, std::string>> frames;
  Statement rows(history, "SELECT rowid, frame FROM faults WHERE until > ?1 AND sweep >= ?1");
  for (rows.with({first_sweep}); rows.step();) {
    Fault fault = fault_in(history, rows.bytes(1));
    fault.redate(redating);
    frames.emplace_back(rows.integer(0).value_or(0), frame_of(fault));
  }
  Statement update(history, "UPDATE faults SET frame = ?2 WHERE rowid = ?1");
  for (const auto& [row, frame] : frames) update.with({row}).with_blob(2, frame).step();
}

void delete_faults_before(const Database& history, int64_t sweep) {
  history.change("DELETE FROM faults WHERE until <= ?1 OR (closed AND sweep < ?1)", {sweep});
}

}  // namespace rdmakit
