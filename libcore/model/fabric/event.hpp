#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/value.hpp"
#include "model/fabric/hardware.hpp"
#include "model/place.hpp"

namespace rdmakit {

enum class EventKind { link_down, link_up, flap, errors, rate_change, restart, replaced, cleared, sm_change };

std::string_view to_string(EventKind kind);
std::optional<EventKind> parse_event_kind(std::string_view name);

struct EventMeasurement {
  std::optional<size_t> end;  ///< Its place among the event's ends.
  std::string name;
  Value value;
  Value before;
};

/// What later findings on the same cable add up.
struct EventAmounts {
  uint64_t flaps = 0;  ///< Link-downs that no boot or restart explains.
  uint64_t bit_errors = 0;
  uint64_t other_errors = 0;
};

/// Something that happened between one sweep and the next.
struct Event {
  WallTime time;  ///< Of the sweep that saw it.
  EventKind kind = EventKind::errors;
  Places ends;  ///< At most two, each with a GUID and with the names that it had at the time.
  std::vector<EventMeasurement> measurements;
  EventAmounts amounts;
  int64_t sweep = 0;  ///< That sweep's number in its history.
};

using PortKey = std::pair<Guid, PortNumber>;

/// 0 for a whole node.
inline PortNumber port_number_of(const Place& place) {
  return static_cast<PortNumber>(place.port().value_or(0));
}

inline PortKey port_key_of(const Place& place) {
  return {place.guid().value_or(0), port_number_of(place)};
}

/// What a history knows of the time up to the sweep that is checked.
struct Past {
  struct Entry {
    WallTime time;
    EventKind kind = EventKind::errors;
    EventAmounts amounts;
  };
  TimeSpan judged;  ///< From the baseline to that sweep.
  /// Those whose first end is the port, oldest first.
  std::function<std::vector<Entry>(PortKey)> events_at;
  std::optional<WallTime> last_manager_change;
};

}  // namespace rdmakit
