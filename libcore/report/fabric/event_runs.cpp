#include "report/fabric/event_runs.hpp"

#include <algorithm>

#include "base/capped_sum.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// In sweeps. The hosts of one command do not all go down within the same minute.
constexpr int64_t longest_pause_in_errors = 10;
constexpr int64_t longest_spread_of_hosts = 2;

void add_to_run(EventRun& run, const Event& event) {
  for (const EventMeasurement& each : event.measurements) {
    const auto same = std::ranges::find_if(run.sum.measurements, [&](const EventMeasurement& known) {
      return known.end == each.end && known.name == each.name;
    });
    if (same == run.sum.measurements.end()) {
      run.sum.measurements.push_back(each);
    } else {
      same->value = capped_sum(whole_value(same->value), whole_value(each.value));
    }
  }
  run.sum.sweep = event.sweep;
  run.last = event.time;
  ++run.sweeps;
}

/// Empty unless it is one that a host's boot brings.
std::string booting_host(const Event& event) {
  using enum EventKind;
  if ((event.kind != restart && event.kind != link_down && event.kind != link_up) || event.ends.size() != 2)
    return "";
  // A history does not say which end is an adapter, but only adapters restart with their links.
  return host_of(
             {.type = event.kind == restart ? NodeType::ca : NodeType::unknown, .name = event.ends[1].name()})
      .value_or("");
}

}  // namespace

uint64_t whole_value(const Value& value) {
  return static_cast<uint64_t>(std::clamp<long double>(value.number().value_or(0), 0, UINT64_MAX));
}

void EventJoiner::add(Event event) {
  // A cable that errs for weeks must not make all that follows wait in memory.
  constexpr size_t most_pending = 20'000;
  const int64_t sweep = event.sweep;
  while (!pending_.empty() &&
         (pending_.size() >= most_pending || sweep - pending_[0].run.sum.sweep > longest_pause_in_errors))
    write_first();
  if (!booting_host(event).empty()) {
    Pending*& group = hosts_[event.kind];
    if (group == nullptr || sweep - group->run.sum.sweep > longest_spread_of_hosts)
      group = &pending_.emplace_back(Pending{{event, event.time}});
    return group->at_hosts.push_back(std::move(event));
  }
  if (event.kind != EventKind::errors || event.ends.empty()) return pending_.push_back({{event, event.time}});
  Pending*& known = errors_[port_key_of(event.ends[0])];
  if (known != nullptr && sweep - known->run.sum.sweep <= longest_pause_in_errors &&
      event.ends.size() == known->run.sum.ends.size())
    return add_to_run(known->run, event);
  known = &pending_.emplace_back(Pending{{event, event.time}});
}

void EventJoiner::finish() {
  while (!pending_.empty()) write_first();
}

void EventJoiner::write_first() {
  Pending& first = pending_[0];
  const auto forget = [&](auto& runs, const auto& key) {
    if (const auto found = runs.find(key); found != runs.end() && found->second == &first) runs.erase(found);
  };
  forget(hosts_, first.run.sum.kind);
  if (!first.run.sum.ends.empty()) forget(errors_, port_key_of(first.run.sum.ends[0]));
  if (first.at_hosts.empty()) {
    write_(first.run);
  } else {
    write_hosts(std::move(first.at_hosts));
  }
  pending_.pop_front();
}

/// One link of a host is more likely a cable, which must keep its own line, unless many hosts have only that.
void EventJoiner::write_hosts(std::vector<Event> events) const {
  constexpr size_t fewest_single_links = 4;
  std::map<std::string, size_t> links;
  for (const Event& event : events) ++links[booting_host(event)];
  const bool joins_all = events[0].kind == EventKind::restart
                             ? events.size() > 1
                             : links.size() == events.size() && links.size() >= fewest_single_links;
  const auto is_joined = [&](const Event& event) { return joins_all || links.at(booting_host(event)) > 1; };
  EventRun joined;
  for (const Event& event : events) {
    if (!is_joined(event)) continue;
    if (joined.hosts.empty()) joined.sum = event;
    joined.hosts.push_back(booting_host(event));
    joined.last = event.time;
  }
  bool is_written = false;
  for (Event& event : events) {
    const WallTime time = event.time;
    if (!is_joined(event)) {
      write_({std::move(event), time});
    } else if (!std::exchange(is_written, true)) {
      write_(joined);
    }
  }
}

}  // namespace rdmakit
