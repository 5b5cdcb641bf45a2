#include "store/history/event_rows.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/json_writer.hpp"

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

Value value_of_json(const nlohmann::json& json) {
  if (json.is_number_unsigned()) return json.get<uint64_t>();
  if (json.is_number()) return json.get<double>();
  return json.is_string() ? Value(json.get<std::string>()) : Value();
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

std::vector<Event> select_events(const Database& history, TimeSpan span) {
  Statement rows(history,
                 fmt::format("SELECT {}, sweep, time, event, measurements FROM events WHERE sweep IN "
                             "(SELECT id FROM sweeps WHERE time BETWEEN ? AND ?) ORDER BY sweep, number",
                             end_columns));
  rows.with({to_unix_ms(span.from), to_unix_ms(span.until)});
  std::vector<Event> events;
  while (rows.step()) {
    // A later release may record more kinds.
    const auto kind = parse_event_kind(rows.bytes(10));
    if (!kind) continue;
    Event& event = events.emplace_back(Event{rows.time(9), *kind, ends_in(rows)});
    event.sweep = rows.integer(8).value_or(0);
    try {
      read_measurements(rows.bytes(11), event);
    } catch (const nlohmann::json::exception&) {
      throw UsageError("{}: an event of sweep {} has damaged measurements", history.path(), event.sweep);
    }
  }
  return events;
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

std::map<PortKey, Place> select_former_peers(const Database& history) {
  Statement rows(history,
                 fmt::format("SELECT {} FROM events WHERE event = 'link_down' ORDER BY sweep", end_columns));
  std::map<PortKey, Place> peers;
  while (rows.step()) {
    const Places ends = ends_in(rows);
    for (size_t own = 0; ends.size() == 2 && own < 2; ++own) peers[port_key_of(ends[own])] = ends[1 - own];
  }
  return peers;
}

}  // namespace rdmakit
