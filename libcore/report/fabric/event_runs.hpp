#pragma once

#include <deque>
#include <functional>
#include <map>

#include "model/fabric/event.hpp"

namespace rdmakit {

/// One event, a cable's errors in successive sweeps, or the same event at the links of several hosts.
struct EventRun {
  Event sum;
  WallTime last;
  uint64_t sweeps = 1;
  std::vector<std::string> hosts;  ///< One for each link, if hosts were joined.
};

/// Joins events for people to read. It hands on each run once it has ended, in the order of their starts.
class EventJoiner {
 public:
  explicit EventJoiner(std::function<void(const EventRun&)> write) : write_(std::move(write)) {}

  void add(Event event);
  void finish();

 private:
  struct Pending {
    EventRun run;
    std::vector<Event> at_hosts;
  };
  void write_first();
  void write_hosts(std::vector<Event> events) const;

  std::function<void(const EventRun&)> write_;
  std::deque<Pending> pending_;
  // These point to the pending runs that may go on.
  std::map<PortKey, Pending*> errors_;
  std::map<EventKind, Pending*> hosts_;
};

uint64_t whole_value(const Value& value);

}  // namespace rdmakit
