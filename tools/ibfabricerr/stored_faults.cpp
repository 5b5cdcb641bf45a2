#include "ibfabricerr/stored_faults.hpp"

#include <algorithm>
#include <map>

#include "analysis/fabric/remembered.hpp"
#include "store/history/event_rows.hpp"
#include "store/history/fault_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// Two days of sweeps, or on a large fabric as many as take some seconds.
History::Entry first_to_replay(History& history, const History::Entry& last) {
  constexpr size_t most_port_readings = 3'000'000;
  constexpr size_t fewest_sweeps = 30;
  constexpr size_t most_sweeps = 2880;
  size_t ports = most_port_readings;
  // A damaged sweep is passed over by the replay too.
  Setbacks().attempt(
      [&] { ports = std::max<size_t>(history.state_after(last).last.topology->port_count(), 1); });
  const auto sweeps =
      static_cast<int64_t>(std::clamp(most_port_readings / ports, fewest_sweeps, most_sweeps));
  return history.from(last.id - sweeps + 1).value_or(last);
}

/// The cables that went down up to that sweep and had not come back, as a fault that keeps them.
Faults cables_lost_by(const History& history, int64_t sweep, const Sweep& kept) {
  FaultPart lost;
  const auto is_free = [&](const Place& end) {
    const auto [guid, number] = port_key_of(end);
    const PortRef port = kept.topology->find_port(guid, number);
    return !port || !port.peer();
  };
  const auto peers = select_former_peers(history.database(), sweep);
  for (const auto& [key, far] : peers) {
    const Place& near = peers.at(port_key_of(far));
    if (port_key_of(near) == key && key < port_key_of(far) && is_free(near) && is_free(far))
      lost.cables.push_back({near, far});
  }
  return {Fault{.parts = {std::move(lost)}}};
}

/// Calls `after_each` with the book and the sweep's number.
template <class Visit>
FaultBook replay(const std::shared_ptr<History>& history, const History::Entry& first,
                 const History::Entry& last, const Criteria& criteria, const Visit& after_each) {
  const auto book = std::make_shared<FaultBook>();
  const ReadPlan plan = criteria.whole_plan();
  std::optional<Sweep> kept;
  const auto start = history->before(first);
  for (auto entry = start ? start : first; entry && entry->id <= last.id;
       entry = history->from(entry->id + 1)) {
    Readings readings{.history = history, .book = book, .is_whole = true};
    std::optional<Sweep> before = std::exchange(kept, std::nullopt);
    try {
      kept = history->state_after(*entry).last;
      readings.sweep = as_planned(history->sweep_of(*entry), plan);
    } catch (const DamagedFile&) {
      throw;
    } catch (const UsageError&) {
      kept = std::move(before);  // The next sweep that can be read shows what this one did.
      continue;
    }
    if (entry->id < first.id) continue;
    readings.step = book->advance(entry->time);
    readings.set_baseline(std::move(before), plan);
    if (start && entry->id == first.id && readings.baseline)
      readings.remembered =
          remembered_cabling(*readings.baseline, cables_lost_by(*history, start->id, *readings.baseline));
    readings.look_back_from(*entry);
    check_fabric(criteria.evidence_from(readings), {}, {}, readings.memory());
    after_each(*book, entry->id);
  }
  return std::move(*book);
}

void add_faults(FaultBook& book, Faults more) {
  std::map<uint64_t, Fault> by_id;
  for (Faults* faults : {&more, &book.faults}) {
    for (Fault& fault : *faults) by_id.insert_or_assign(fault.id, std::move(fault));
  }
  book.faults.clear();
  for (auto& [id, fault] : by_id) book.faults.push_back(std::move(fault));
}

FaultBook unpack_or_rebuild(const History& history, const std::function<FaultBook()>& unpack) try {
  return unpack();
} catch (const UsageError&) {
  return rebuild_book(history.database());
}

FaultBook past_book(const History& history, const History::Entry& entry, int64_t closed_after) {
  FaultBook book{.faults = select_faults(history.database(), entry.id, closed_after),
                 .timeline = {entry.time}};
  // A fault is stored when it changes, and not for each reading that shows it again.
  for (Fault& fault : book.faults) {
    for (FaultPart& part : fault.parts) {
      if (!part.is_present) continue;
      part.last_seen = entry.time;
      part.sightings = 1;
    }
  }
  return book;
}

}  // namespace

std::string StoredFaults::gap_sentence() const {
  return fmt::format(
      "faults that ended before {} are not known, since an older release recorded that time; "
      "'events' shows what happened then",
      to_local_text(known_from.value_or(WallTime())));
}

StoredFaults faults_after(const std::shared_ptr<History>& history, const History::Entry& entry,
                          int64_t closed_after, const Criteria& criteria) {
  const Database& database = history->database();
  StoredFaults stored;
  auto first = history->from(select_fault_coverage(database).first_tracked);
  if (!first || first->id > entry.id) {
    first = first_to_replay(*history, entry);
    Faults closed;
    stored.book = replay(history, *first, entry, criteria, [&](const FaultBook& book, int64_t sweep) {
      std::ranges::copy_if(book.faults, std::back_inserter(closed), [&](const Fault& fault) {
        return fault.is_revised && fault.closed_by && sweep > closed_after;
      });
    });
    add_faults(stored.book, std::move(closed));
  } else if (entry.id < history->latest().value_or(entry).id) {
    stored.book = past_book(*history, entry, closed_after);
  } else {
    stored.book = unpack_or_rebuild(*history, [&] { return unpack_book(select_book_frame(database)); });
    // What is closed by hand is stored with the sweep that is yet to come.
    if (closed_after + 1 < entry.id)
      add_faults(stored.book, select_faults(database, entry.id + 1, closed_after));
  }
  if (const auto before = history->before(*first)) stored.known_from = before->time;
  return stored;
}

std::future<FaultBook> book_to_continue(const std::shared_ptr<History>& history, const Criteria& criteria) {
  const Database& database = history->database();
  std::string frame = select_book_frame(database);
  if (const auto last = history->latest(); frame.empty() && last && last->origin != SweepOrigin::backfill) {
    const History::Entry first = first_to_replay(*history, *last);
    update_book(database, replay(history, first, *last, criteria, [&](const FaultBook& book, int64_t sweep) {
                  insert_revised_faults(database, book, sweep);
                }));
    update_first_tracked(database, first.id);
    frame = select_book_frame(database);
  }
  auto unpacking = std::async(std::launch::async, [frame = std::move(frame)] { return unpack_book(frame); });
  return std::async(std::launch::deferred, [history, unpacking = std::move(unpacking)]() mutable {
    return unpack_or_rebuild(*history, [&] { return unpacking.get(); });
  });
}

}  // namespace rdmakit::ibfabricerr
