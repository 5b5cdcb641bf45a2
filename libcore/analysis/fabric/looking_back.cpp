#include "analysis/fabric/looking_back.hpp"

#include "analysis/grading.hpp"
#include "model/delta.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

constexpr std::chrono::hours one_day{24};
using Entries = std::vector<Past::Entry>;
using Amount = uint64_t EventAmounts::*;

/// A switch that is down or silent is known by its cables.
FabricEnds cable_of(const FabricFinding& finding) {
  const bool by_member = !finding.members.empty() && finding.is(FabricRule::switch_down);
  FabricEnds ends = by_member ? finding.members[0] : finding.ends;
  std::erase_if(ends, [](const FabricEnd& end) { return !end.port; });
  return ends;
}

Amount amount_behind(const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.is(bit_errors)) return &EventAmounts::bit_errors;
  if (finding.is(link_flap)) return &EventAmounts::flaps;
  return finding.is(discards) || finding.is(config_errors) ? &EventAmounts::other_errors : nullptr;
}

/// The events that bring about a finding's lasting state.
std::vector<EventKind> beginnings_of(const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.is(cable_down) || finding.is(host_down) || finding.is(switch_down))
    return {EventKind::link_down};
  if (finding.is(link_degraded)) return {EventKind::rate_change};
  if (finding.is(wrong_cable) || finding.is(node_replaced)) return {EventKind::link_up, EventKind::replaced};
  if (finding.is(link_not_active)) return {EventKind::link_up, EventKind::flap, EventKind::restart};
  return {};
}

Entries entries_of(const FabricFinding& finding, const Past& past) {
  Entries entries;
  for (const FabricEnd& end : cable_of(finding)) {
    const auto found = past.by_first_end.find({end.node->guid, end.port->number});
    if (found != past.by_first_end.end())
      entries.insert(entries.end(), found->second.begin(), found->second.end());
  }
  std::ranges::stable_sort(entries, {}, &Past::Entry::time);
  return entries;
}

/// The latest run of events that has no gap of a whole day.
Entries episode_of(Entries entries, Amount amount, TimeSpan judged) {
  std::erase_if(entries, [&](const Past::Entry& entry) { return entry.amounts.*amount == 0; });
  auto first = entries.end();
  const WallTime now =
      !entries.empty() && entries.back().time > judged.from ? entries.back().time : judged.until;
  for (WallTime next = now; first != entries.begin() && next - std::prev(first)->time <= one_day;)
    next = (--first)->time;
  return {first, entries.end()};
}

double sum_of(std::span<const Past::Entry> entries, Amount amount) {
  double sum = 0;
  for (const Past::Entry& entry : entries) sum += static_cast<double>(entry.amounts.*amount);
  return sum;
}

/// Compares the rates of the earlier and the later half of the events. Each counts for the time before it, so
/// the first only marks the start.
std::optional<Trend> trend_of(std::span<const Past::Entry> episode, Amount amount, WallTime now) {
  constexpr double fewest = 6;
  constexpr double clear_factor = 2;
  while (!episode.empty() && now - episode.front().time > 2 * one_day) episode = episode.subspan(1);
  if (episode.size() < 3 || sum_of(episode, amount) < fewest) return std::nullopt;
  const size_t half = (episode.size() - 1) / 2;
  const auto early_seconds = seconds_between(episode[0].time, episode[half].time);
  const auto late_seconds = seconds_between(episode[half].time, now);
  if (!early_seconds || !late_seconds) return std::nullopt;
  const double early = sum_of(episode.subspan(1, half), amount) / *early_seconds;
  const double late = sum_of(episode.subspan(1 + half), amount) / *late_seconds;
  return late >= clear_factor * early   ? Trend::worse
         : clear_factor * late <= early ? Trend::better
                                        : Trend::steady;
}

bool may_hide_flaps(const FabricFinding& finding) {
  return finding.is(FabricRule::host_reboot) && !finding.measurements[0].is_total;
}

/// An adapter forgets its flaps when it boots, so over many sweeps they look like boots. The events remember.
void restore_flaps(FabricFinding& finding, Entries entries, TimeSpan judged) {
  std::erase_if(entries, [&](const Past::Entry& entry) { return entry.time <= judged.from; });
  const auto flaps = static_cast<uint64_t>(sum_of(entries, &EventAmounts::flaps));
  if (flaps == 0) return;
  finding.rule = describe(FabricRule::link_flap);
  finding.sign = Sign::own_count;
  finding.severity = grade_rise(describe(PortCounter::link_downed).info, {flaps, false});
}

void add_up_flaps(FabricFinding& finding, Entries episode, WallTime now) {
  constexpr uint64_t many_in_a_day = 3;
  std::erase_if(episode, [&](const Past::Entry& entry) { return now - entry.time > one_day; });
  if (episode.size() < 2) return;
  const auto flaps = static_cast<uint64_t>(sum_of(episode, &EventAmounts::flaps));
  finding.measure(finding.ends[0], "flaps_in_a_day", flaps, many_in_a_day);
  finding.weight = std::max(finding.weight, static_cast<double>(flaps));
  if (flaps >= many_in_a_day && finding.severity == Severity::warning) finding.severity = Severity::critical;
}

}  // namespace

std::set<PortKey> ports_with_a_past(const FabricFindings& findings) {
  std::set<PortKey> ports;
  for (const FabricFinding& finding : findings) {
    if (amount_behind(finding) == nullptr && !may_hide_flaps(finding) && beginnings_of(finding).empty())
      continue;
    for (const FabricEnd& end : cable_of(finding)) ports.emplace(end.node->guid, end.port->number);
  }
  return ports;
}

void add_past(FabricFindings& findings, const Past& past, TimeSpan judged) {
  const WallTime now = judged.until;
  for (FabricFinding& finding : findings) {
    if (may_hide_flaps(finding)) restore_flaps(finding, entries_of(finding, past), judged);
    if (finding.rule->kind == FindingKind::subnet_manager) {
      const bool is_about_master =
          finding.severity == Severity::critical || finding.is(FabricRule::manager_failover);
      if (is_about_master) finding.since = past.last_manager_change;
    } else if (const Amount amount = amount_behind(finding)) {
      const Entries episode = episode_of(entries_of(finding, past), amount, judged);
      if (episode.empty()) continue;
      finding.since = episode.front().time;
      finding.trend = trend_of(episode, amount, now);
      if (finding.is(FabricRule::link_flap)) add_up_flaps(finding, episode, now);
    } else if (const auto kinds = beginnings_of(finding); !kinds.empty()) {
      for (const Past::Entry& entry : entries_of(finding, past)) {
        if (std::ranges::count(kinds, entry.kind) > 0) finding.since = entry.time;
      }
    }
  }
}

void restore_cleared(Sweep& sweep, const FabricState& earlier, const FabricState& later) {
  const PortLookup in_sweep(*sweep.topology);
  const PortLookup in_earlier(*earlier.last.topology);
  for (const auto& [id, carried] : later.carried) {
    const PortRef kept = PortRef(*later.last.topology, id);
    const PortRef port = in_sweep.find(kept);
    if (!port) continue;
    const PortRef before = in_earlier.find(kept);
    const auto found = before ? earlier.carried.find(before.id()) : earlier.carried.end();
    PortSample& sample = sweep.sample(port);
    Delta(found != earlier.carried.end() ? &found->second : nullptr, carried)
        .for_each([&](PortCounter counter, const Change& cleared) {
          // An adapter may count a link-down at each boot, and those would add up to a flap.
          const bool is_from_boots = counter == PortCounter::link_downed && !port.node()->is_switch();
          const auto now = sample.reading(counter);
          if (now && is_fault(describe(counter).info.symptom) && !is_from_boots)
            sample.set(counter, std::min(now->value + cleared.count, all_ones(63)), now->saturated);
        });
  }
}

bool is_backfill(const Sweep& sweep, const Sweep& remembered) {
  if (!sweep.time || !remembered.time || *sweep.time > *remembered.time) return false;
  const PortLookup lookup(*remembered.topology);
  size_t risen = 0;
  size_t fallen = 0;
  for (const PortRef port : sweep.topology->ports()) {
    const PortRef known = lookup.find(port);
    if (!known) continue;
    Delta(&remembered.sample(known), sweep.sample(port)).for_each([&](PortCounter, const Change& change) {
      if (!change.is_total && (change.cleared_from || change.count > 0))
        ++(change.cleared_from ? fallen : risen);
    });
  }
  return fallen > risen;
}

}  // namespace rdmakit
