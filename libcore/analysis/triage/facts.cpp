#include "analysis/triage/facts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/triage/silence.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

struct TriageTimes {
  /// What clocks may be off by, and what a step of the job may take before it meets the fault.
  static constexpr std::chrono::seconds slack{90};
  /// PyTorch waits for up to 30 minutes before it ends a job that hangs.
  static constexpr std::chrono::minutes longest_hang{31};
};

}  // namespace

/// "[0]mlx5_0:1/IB [1]={[1] mlx5_1:1/RoCE, [2] mlx5_2:1/RoCE}".
std::set<std::string> devices_in_list(const Clue& adapters) {
  std::set<std::string> devices;
  for (const std::string_view piece : split(adapters.text, ']')) {
    const std::string_view name = piece.substr(0, piece.find(':'));
    if (name.size() < piece.size() && !name.ends_with("_dma")) devices.emplace(name);
  }
  return devices;
}

TriageFacts::TriageFacts(const Incident& of) : incident(of), directory(of), clues(of.logs.clues) {
  join_peers_to_requests();
  for (const std::string& node : incident.nodes) hosts.emplace(without_domain(node));
  for (Clue& clue : clues) {
    directory.resolve(clue);
    if (clue.is_of_system || !incident.nodes.empty()) continue;
    hosts.insert({clue.host(), clue.peer_is_host ? clue.peer : ""});
  }
  hosts.erase("");
  failures = where([](const Clue& clue) { return is_job_failure(clue.sign) && !clue.is_of_system; });
  first_ending = first_ending_among(where([&](const Clue& clue) {
    return !clue.is_of_system || (is_crash(clue.sign) && hosts.contains(clue.host()));
  }));
  find_timeouts();
  onset = find_onset();
}

void TriageFacts::find_timeouts() {
  // A watchdog ends its process, after which nothing answers there.
  const Clues watchdogs = with(Sign::watchdog);
  const Clues all = where(&Clue::is_timeout);
  Clues ends;
  if (!watchdogs.empty() &&
      std::ranges::none_of(all, [&](const Clue* each) { return precedes(*each, *watchdogs[0]); }))
    ends.push_back(watchdogs[0]);
  if (first_ending != nullptr) ends.push_back(first_ending);
  for (const Clue* clue : all) {
    const bool misses_the_ended = first_ending != nullptr && first_ending->sign != Sign::node_failed &&
                                  is_aimed_at(*clue, *first_ending);
    if (misses_the_ended || std::ranges::any_of(ends, [&](const Clue* end) { return precedes(*end, *clue); }))
      continue;
    timeouts.push_back(clue);
    hosts_in_timeouts.insert({clue->host(), clue->peer_is_host ? clue->peer : ""});
  }
  hosts_in_timeouts.erase("");
  first_timeouts = first_wave(timeouts);
  silent_peer = silent_peer_in(first_timeouts);
}

/// UCX names the peer on a second line.
void TriageFacts::join_peers_to_requests() {
  std::map<std::pair<size_t, std::string>, const Clue*> requests;
  std::set<const Clue*> replaced;
  for (Clue& clue : clues) {
    const std::pair speaker(clue.file, clue.host());
    if (clue.sign == Sign::failed_request && clue.peer.empty()) requests[speaker] = &clue;
    if (clue.sign != Sign::failed_peer) continue;
    const auto request = requests.find(speaker);
    clue.sign = Sign::failed_request;
    if (request == requests.end()) continue;
    std::tie(clue.status, clue.device, clue.port) =
        std::tie(request->second->status, request->second->device, request->second->port);
    replaced.insert(request->second);
  }
  for (Clue& clue : clues) {
    if (replaced.contains(&clue)) clue = {.file = clue.file};
  }
}

Clues TriageFacts::where(const std::function<bool(const Clue&)>& is_wanted) const {
  Clues found;
  for (const Clue& clue : clues) {
    if (is_wanted(clue)) found.push_back(&clue);
  }
  return found;
}

Clues TriageFacts::with(Sign sign) const {
  return where([sign](const Clue& clue) { return clue.sign == sign; });
}

std::optional<TimeSpan> TriageFacts::find_onset() const {
  // An adapter tries seven times, and waits 4.096 microseconds times two to this power for each.
  constexpr uint64_t usual_exponent = 20;
  constexpr uint64_t largest_exponent = 31;
  uint64_t exponent = usual_exponent;
  for (const Clue* clue : with(Sign::variable)) {
    if (clue->name == "NCCL_IB_TIMEOUT")
      exponent = std::min(parse_integer(clue->text).value_or(exponent), largest_exponent);
  }
  const Clue* first = nullptr;
  for (const Clue* clue : failures) {
    if (clue->time && clue->sign != Sign::exception && (first == nullptr || clue->time < first->time))
      first = clue;
  }
  std::optional<WallTime> time = first != nullptr ? first->time : std::nullopt;
  if (!time && incident.job && incident.job->has_failed()) time = incident.job->end;
  if (!time) return std::nullopt;
  Seconds before = TriageTimes::longest_hang;
  if (first != nullptr && first->sign == Sign::watchdog && first->amount) {
    *time -= std::chrono::milliseconds(std::min<uint64_t>(*first->amount, INT32_MAX));
    before = {};
  } else if (first != nullptr && first->sign != Sign::watchdog && first->sign != Sign::gave_up &&
             first->sign < Sign::task_ended) {
    before = Seconds(7 * 4.096e-6 * std::pow(2, exponent));
  }
  TimeSpan span{*time - steady_duration(before) - TriageTimes::slack, *time + TriageTimes::slack};
  if (incident.span && incident.span->from < span.until) span.from = std::max(span.from, incident.span->from);
  return span;
}

}  // namespace rdmakit
