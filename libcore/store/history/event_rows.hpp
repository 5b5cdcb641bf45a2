#pragma once

#include <functional>
#include <map>

#include "model/fabric/event.hpp"
#include "store/history/database.hpp"

// The table of events.
namespace rdmakit {

void insert_events(const Database& history, int64_t sweep, const std::vector<Event>& events);
/// Gives each sweep from this one on a checksum of its time and its events.
void seal_events(const Database& history, int64_t first_sweep);

struct EventScan {
  uint64_t sweeps = 0;  ///< Within the time.
  TimeSpan times;
  std::vector<int64_t> damaged;  ///< The sweeps whose events were left out.
};
enum class EventDetail { places, measurements };
/// Hands them over in the order in which they were recorded, and holds only one sweep's at a time.
EventScan scan_events(const Database& history, TimeSpan span, EventDetail detail,
                      const std::function<void(Event&)>& visit);

/// The events up to and with that sweep. The result reads from the history, which must outlive it.
Past select_past(const Database& history, int64_t sweep, TimeSpan judged);
/// For each port whose link has gone down up to that sweep: the far end that it last had.
std::map<PortKey, Place> select_former_peers(const Database& history, int64_t sweep = INT64_MAX);

}  // namespace rdmakit
