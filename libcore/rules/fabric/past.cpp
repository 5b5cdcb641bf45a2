#include "rules/fabric/past.hpp"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <span>

#include "base/capped_sum.hpp"

namespace rdmakit {
namespace {

/// The latest run of events that has no gap of a whole day.
PastEvents episode_of(PastEvents events, Amount amount, TimeSpan judged) {
  std::erase_if(events, [&](const Past::Entry& entry) { return entry.amounts.*amount == 0; });
  auto first = events.end();
  const WallTime now =
      !events.empty() && events.back().time > judged.from ? events.back().time : judged.until;
  for (WallTime next = now; first != events.begin() && next - std::prev(first)->time <= one_day;)
    next = (--first)->time;
  return {first, events.end()};
}

/// Compares the rates of the earlier and the later half of the events. Each counts for the time before it, so
/// the first only marks the start.
std::optional<Trend> trend_of(std::span<const Past::Entry> episode, Amount amount, WallTime now) {
  constexpr size_t fewest_events = 3;
  constexpr uint64_t fewest_errors = 6;
  constexpr double clear_factor = 2;
  while (!episode.empty() && now - episode.front().time > 2 * one_day) episode = episode.subspan(1);
  if (episode.size() < fewest_events || sum_of(episode, amount) < fewest_errors) return std::nullopt;
  const size_t half = (episode.size() - 1) / 2;
  const auto early_seconds = seconds_between(episode[0].time, episode[half].time);
  const auto late_seconds = seconds_between(episode[half].time, now);
  if (!early_seconds || !late_seconds) return std::nullopt;
  const double early = static_cast<double>(sum_of(episode.subspan(1, half), amount)) / *early_seconds;
  const double late = static_cast<double>(sum_of(episode.subspan(1 + half), amount)) / *late_seconds;
  return late >= clear_factor * early   ? Trend::worse
         : clear_factor * late <= early ? Trend::better
                                        : Trend::steady;
}

}  // namespace

PastEvents events_on(const FabricEvidence& evidence, const Places& ends) {
  PastEvents events;
  for (const Place& end : ends) {
    if (evidence.past && end.port())
      std::ranges::copy(evidence.past->events_at(port_key_of(end)), std::back_inserter(events));
  }
  std::ranges::stable_sort(events, {}, &Past::Entry::time);
  return events;
}

uint64_t sum_of(std::span<const Past::Entry> events, Amount amount) {
  uint64_t sum = 0;
  for (const Past::Entry& entry : events) sum = capped_sum(sum, entry.amounts.*amount);
  return sum;
}

PastEvents add_episode(Finding& finding, const FabricEvidence& evidence, Amount amount) {
  if (!evidence.past) return {};
  PastEvents episode = episode_of(events_on(evidence, finding.ends), amount, evidence.past->judged);
  if (episode.empty()) return {};
  finding.since = episode.front().time;
  finding.trend = trend_of(episode, amount, evidence.past->judged.until);
  return episode;
}

bool keeps_dropping_out(const FabricEvidence& evidence, const Places& cable) {
  PastEvents returns = events_on(evidence, cable);
  std::erase_if(returns, [&](const Past::Entry& entry) {
    return entry.kind != EventKind::link_up || evidence.past->judged.until - entry.time > one_day;
  });
  return sum_of(returns, &EventAmounts::flaps) >= many_in_a_day;
}

void add_beginning(Finding& finding, const FabricEvidence& evidence, const Places& cable,
                   std::initializer_list<EventKind> kinds) {
  for (const Past::Entry& entry : events_on(evidence, cable)) {
    if (std::ranges::count(kinds, entry.kind) > 0) finding.since = entry.time;
  }
}

}  // namespace rdmakit
