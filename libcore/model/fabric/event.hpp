#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/value.hpp"
#include "model/fabric/hardware.hpp"

namespace rdmakit {

enum class EventKind { link_down, link_up, flap, errors, rate_change, restart, replaced, cleared, sm_change };

std::string_view to_string(EventKind kind);
std::optional<EventKind> parse_event_kind(std::string_view name);

/// A port or a whole node, with the names that it had at the time.
struct EventEnd {
  Guid guid = 0;
  std::optional<PortNumber> port;
  std::string name;
  std::string label;
};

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
  std::vector<EventEnd> ends;  ///< At most two.
  std::vector<EventMeasurement> measurements;
  EventAmounts amounts;
  int64_t sweep = 0;  ///< That sweep's number in its history.
};

using PortKey = std::pair<Guid, PortNumber>;

/// The events that rules look back on, oldest first.
struct Past {
  struct Entry {
    WallTime time;
    EventKind kind = EventKind::errors;
    EventAmounts amounts;
  };
  std::map<PortKey, std::vector<Entry>> by_first_end;
  std::optional<WallTime> last_manager_change;
};

}  // namespace rdmakit
