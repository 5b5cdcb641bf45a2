#include "store/history/event_rows.hpp"

#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "store/fault_json.hpp"

namespace rdmakit {
namespace {

constexpr std::string_view end_columns =
    "guid, port, name, label, peer_guid, peer_port, peer_name, peer_label";
constexpr int columns_per_end = 4;

/// Each is [end, name, value, before].
std::string measurements_text(const Event& event) {
  Sink text;
  JsonWriter json(text);
  json.array([&] {
    for (const EventMeasurement& each : event.measurements)
      json.values(std::initializer_list<Value>{each.end, each.name, each.value, each.before});
  });
  return text.contents();
}

void read_measurements(std::string_view text, Event& event) {
  for (const nlohmann::json& each : nlohmann::json::parse(text)) {
    const bool has_end = each.at(0).is_number_unsigned() && each.at(0).get<size_t>() < event.ends.size();
    event.measurements.push_back({has_end ? std::optional(each.at(0).get<size_t>()) : std::nullopt,
                                  each.at(1), value_of_json(each.at(2)), value_of_json(each.at(3))});
  }
}

Places ends_in(const Statement& row) {
  Places ends;
  for (const int first : {0, columns_per_end}) {
    const auto guid = parse_hex(row.bytes(first));
    if (!guid) break;
    const auto port = row.integer(first + 1);
    ends.emplace_back(Place::Names{.guid = guid, .name = std::string(row.bytes(first + 2))},
                      port ? std::optional<unsigned>(static_cast<PortNumber>(*port)) : std::nullopt,
                      std::string(row.bytes(first + 3)));
  }
  return ends;
}

uint32_t checksum(uint32_t sum, std::string_view bytes) {
  const std::string_view text = bytes.empty() ? "" : bytes;  // zlib starts anew at a null pointer.
  const auto* data = static_cast<const Bytef*>(static_cast<const void*>(text.data()));
  return static_cast<uint32_t>(crc32_z(sum, data, text.size()));
}

struct Seal {
  int64_t time = 0;
  uint32_t events = 0;

  uint32_t of_sweep(int64_t sweep) const { return checksum(0, fmt::format("{} {} {}", sweep, time, events)); }
};

/// The events of some sweeps, a sweep at a time.
class EventRows {
 public:
  enum Column { sweep_column = 8, time_column, kind_column, measurements_column, column_count = 16 };

  EventRows(const Database& history, int64_t first, int64_t last)
      : rows_(history,
              fmt::format(
                  "SELECT {}, sweep, time, event, measurements, number, flaps, bit_errors, other_errors "
                  "FROM events WHERE sweep BETWEEN ? AND ? ORDER BY sweep, number",
                  end_columns)) {
    has_row_ = rows_.with({first, last}).step();
  }

  /// Nothing after the last.
  std::optional<int64_t> next_sweep() const {
    return has_row_ ? std::optional(rows_.integer(sweep_column).value_or(0)) : std::nullopt;
  }
  /// Hands over each row of that sweep, and returns their checksum.
  template <class Visit>
  uint32_t read_sweep(const Visit& visit) {
    uint32_t sum = 0;
    for (const auto sweep = next_sweep(); has_row_ && next_sweep() == sweep; has_row_ = rows_.step()) {
      visit(rows_);
      text_.clear();
      for (int column = 0; column < column_count; ++column) text_.append(rows_.bytes(column)) += '\n';
      sum = checksum(sum, text_);
    }
    return sum;
  }

 private:
  Statement rows_;
  bool has_row_ = false;
  std::string text_;
};

/// Those of the sweeps within the time. Version 1 has no checksums.
std::map<int64_t, std::optional<Seal>> seals_within(const Database& history, TimeSpan span, EventScan& scan) {
  const bool is_sealed = history.version() > 1;
  Statement rows(history,
                 is_sealed ? "SELECT sweep, time, events, seal FROM seals" : "SELECT id, time FROM sweeps");
  std::map<int64_t, std::optional<Seal>> seals;
  int64_t next = history.integer("SELECT min(id) FROM sweeps").value_or(1);
  for (; rows.step(); ++next) {
    const int64_t sweep = rows.integer(0).value_or(0);
    const Seal seal{rows.integer(1).value_or(0),
                    is_sealed ? static_cast<uint32_t>(rows.integer(2).value_or(0)) : 0};
    if (is_sealed && (sweep != next || rows.integer(3) != seal.of_sweep(sweep))) {
      scan.damaged.push_back(next);
      if (rows.integer(3) == seal.of_sweep(sweep)) next = sweep;
      continue;
    }
    const WallTime time = rows.time(1);
    if (time < span.from || time > span.until) continue;
    scan.times = scan.sweeps++ == 0
                     ? TimeSpan{time, time}
                     : TimeSpan{std::min(scan.times.from, time), std::max(scan.times.until, time)};
    seals.emplace_hint(seals.end(), sweep, is_sealed ? std::optional(seal) : std::nullopt);
  }
  if (is_sealed && next <= history.integer("SELECT max(id) FROM sweeps")) scan.damaged.push_back(next);
  return seals;
}

/// Returns false if the row cannot be one that was stored.
bool add_event_in(const Statement& row, EventDetail detail, std::vector<Event>& events) try {
  // A later release may record more kinds.
  const auto kind = parse_event_kind(row.bytes(EventRows::kind_column));
  if (!kind) return true;
  Event& event = events.emplace_back(Event{row.time(EventRows::time_column), *kind, ends_in(row)});
  event.sweep = row.integer(EventRows::sweep_column).value_or(0);
  if (detail == EventDetail::measurements)
    read_measurements(row.bytes(EventRows::measurements_column), event);
  return true;
} catch (const nlohmann::json::exception&) {
  return false;
}

}  // namespace

void insert_events(const Database& history, int64_t sweep, const std::vector<Event>& events) {
  Statement insert(history, "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  size_t number = 0;
  for (const Event& event : events) {
    std::array<std::array<Value, columns_per_end>, 2> ends;
    for (size_t index = 0; index < event.ends.size(); ++index) {
      const Place& end = event.ends[index];
      ends.at(index) = {guid_text(end.guid()), end.port(), printable(end.name()),
                        end.label().empty() ? Value() : printable(end.label())};
    }
    const auto& [near, far] = ends;
    insert
        .with({sweep, number++, to_unix_ms(event.time), to_string(event.kind), near[0], near[1], near[2],
               near[3], far[0], far[1], far[2], far[3], event.amounts.flaps, event.amounts.bit_errors,
               event.amounts.other_errors, measurements_text(event)})
        .step();
  }
}

void seal_events(const Database& history, int64_t first_sweep) {
  std::map<int64_t, uint32_t> sums;
  EventRows events(history, first_sweep, INT64_MAX);
  while (const auto sweep = events.next_sweep()) sums[*sweep] = events.read_sweep([](const Statement&) {});
  Statement insert(history, "INSERT OR REPLACE INTO seals VALUES (?, ?, ?, ?)");
  Statement sweeps(history, "SELECT id, time FROM sweeps WHERE id >= ?");
  for (sweeps.with({first_sweep}); sweeps.step();) {
    const int64_t sweep = sweeps.integer(0).value_or(0);
    const Seal seal{sweeps.integer(1).value_or(0), sums.contains(sweep) ? sums.at(sweep) : 0};
    insert.with({sweep, seal.time, seal.events, seal.of_sweep(sweep)}).step();
  }
}

EventScan scan_events(const Database& history, TimeSpan span, EventDetail detail,
                      const std::function<void(Event&)>& visit) {
  EventScan scan;
  auto unread = seals_within(history, span, scan);
  if (unread.empty()) return scan;
  EventRows rows(history, unread.begin()->first, unread.rbegin()->first);
  std::vector<Event> events;
  while (const auto sweep = rows.next_sweep()) {
    const auto seal = unread.extract(*sweep);
    // Without a checksum, only reading the measurements shows whether they are whole.
    const EventDetail needed = seal && !seal.mapped() ? EventDetail::measurements : detail;
    bool is_whole = true;
    events.clear();
    const uint32_t sum = rows.read_sweep(
        [&](const Statement& row) { is_whole = seal && add_event_in(row, needed, events) && is_whole; });
    if (!seal) continue;
    if (is_whole && sum == seal.mapped().value_or(Seal{.events = sum}).events) {
      std::ranges::for_each(events, visit);
    } else {
      scan.damaged.push_back(*sweep);
    }
  }
  for (const auto& [sweep, seal] : unread) {
    if (seal && seal->events != 0) scan.damaged.push_back(sweep);
  }
  std::ranges::sort(scan.damaged);
  return scan;
}

Past select_past(const Database& history, int64_t sweep, TimeSpan judged) {
  // A week of one a minute.
  const auto rows = std::make_shared<Statement>(
      history,
      "SELECT time, event, flaps, bit_errors, other_errors FROM events "
      "WHERE guid = ? AND port = ? AND sweep <= ? ORDER BY sweep DESC LIMIT 10080");
  Past past{judged};
  past.events_at = [rows, sweep](PortKey port) {
    const auto amount = [&](int column) { return static_cast<uint64_t>(rows->integer(column).value_or(0)); };
    std::vector<Past::Entry> entries;
    for (rows->with({guid_text(port.first), port.second, sweep}); rows->step();) {
      if (const auto kind = parse_event_kind(rows->bytes(1)))
        entries.push_back({rows->time(0), *kind, {amount(2), amount(3), amount(4)}});
    }
    std::reverse(entries.begin(), entries.end());
    return entries;
  };
  const auto change = history.integer(
      "SELECT time FROM events INDEXED BY manager_changes WHERE event = 'sm_change' AND sweep <= ? "
      "ORDER BY sweep DESC LIMIT 1",
      {sweep});
  if (change) past.last_manager_change = from_unix_ms(*change);
  return past;
}

std::map<PortKey, Place> select_former_peers(const Database& history, int64_t sweep) {
  Statement rows(history,
                 fmt::format("SELECT {} FROM events WHERE event = 'link_down' AND sweep <= ? ORDER BY sweep",
                             end_columns));
  std::map<PortKey, Place> peers;
  for (rows.with({sweep}); rows.step();) {
    const Places ends = ends_in(rows);
    for (size_t own = 0; ends.size() == 2 && own < 2; ++own) peers[port_key_of(ends[own])] = ends[1 - own];
  }
  return peers;
}

}  // namespace rdmakit
