#pragma once

#include <map>

#include "model/fabric/event.hpp"
#include "store/history/database.hpp"

// The table of events.
namespace rdmakit {

void insert_events(const Database& history, int64_t sweep, const std::vector<Event>& events);
/// They come in the order in which they were recorded.
std::vector<Event> select_events(const Database& history, TimeSpan span);
/// The events up to and with that sweep. The result reads from the history, which must outlive it.
Past select_past(const Database& history, int64_t sweep, TimeSpan judged);
/// For each port whose link has gone down: the far end that it last had.
std::map<PortKey, Place> select_former_peers(const Database& history);

}  // namespace rdmakit
