#include "analysis/triage/facts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

struct TriageTimes {
  /// Within this, two clocks do not tell which came first.
  static constexpr std::chrono::seconds close{5};
  /// What clocks may be off by, and what a step of the job may take before it meets the fault.
  static constexpr std::chrono::seconds slack{90};
  /// PyTorch waits for up to 30 minutes before it ends a job that hangs.
  static constexpr std::chrono::minutes longest_hang{31};
};

bool is_ending(const Clue& clue) {
  // A process's own helper thread is often the peer that has closed.
  const bool is_of_other_host = clue.peer_is_host && !clue.host().empty() && clue.peer != clue.host();
  return clue.sign >= Sign::peer_gone || (clue.sign == Sign::socket_closed && is_of_other_host);
}

/// Where the process was that has ended.
const std::string& host_of_ending(const Clue& clue) {
  return clue.sign <= Sign::peer_gone ? clue.peer : clue.host();
}

/// Whether that complaint may have been the reason for the ending.
bool may_have_caused(const Clue& complaint, const Clue& ending) {
  const bool is_crash = ending.sign == Sign::crash;
  // A crash has its own reason, and may be printed late. Its peers' timeouts and errors are no reason for it.
  if (is_crash && (complaint.sign == Sign::gave_up ||
                   (complaint.is_timeout() && complaint.peer == ending.host() && complaint.peer_is_host)))
    return false;
  const bool is_own = !complaint.host().empty() && complaint.host() == host_of_ending(ending);
  return precedes(complaint, ending) || (is_own && !precedes(ending, complaint));
}

}  // namespace

bool precedes(const Clue& a, const Clue& b) {
  if (a.time && b.time && std::chrono::abs(*a.time - *b.time) > TriageTimes::close) return a.time < b.time;
  return a.file == b.file && a.line < b.line;
}

bool is_complaint(const Clue& clue) {
  if (clue.is_of_system || clue.status == flushed) return false;
  return clue.sign == Sign::link_down || clue.sign == Sign::adapter_dead ||
         (is_job_failure(clue.sign) && clue.sign <= Sign::gave_up);
}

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
  first_ending = find_first_ending();
  // A watchdog ends its process, after which nothing answers there.
  Clues ends = with(Sign::watchdog);
  ends.resize(std::min<size_t>(ends.size(), 1));
  const Clues all = where(&Clue::is_timeout);
  if (!ends.empty() && std::ranges::any_of(all, [&](const Clue* each) { return precedes(*each, *ends[0]); }))
    ends.clear();
  if (first_ending != nullptr && first_ending->sign != Sign::crash) ends.push_back(first_ending);
  for (const Clue* clue : all) {
    if (std::ranges::any_of(ends, [&](const Clue* end) { return precedes(*end, *clue); })) continue;
    timeouts.push_back(clue);
    hosts_in_timeouts.insert({clue->host(), clue->peer_is_host ? clue->peer : ""});
  }
  hosts_in_timeouts.erase("");
  onset = find_onset();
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
    if (replaced.contains(&clue)) clue.sign = Sign::mention;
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

const Clue* TriageFacts::find_first_ending() const {
  // Later ones have a complaint before them if these do.
  constexpr size_t most_tried = 200;
  // Of those that cannot be ordered, one that gives a reason tells more.
  constexpr std::array by_worth{Sign::node_failed, Sign::crash,         Sign::task_ended,
                                Sign::peer_gone,   Sign::socket_closed, Sign::cancelled};
  const Clues complaints = where(is_complaint);
  const Clue* first = nullptr;
  for (const Sign sign : by_worth) {
    Clues endings = where([&](const Clue& clue) { return clue.sign == sign && is_ending(clue); });
    endings.resize(std::min(endings.size(), most_tried));
    for (const Clue* ending : endings) {
      if (std::ranges::any_of(complaints, [&](const Clue* each) { return may_have_caused(*each, *ending); }))
        continue;
      // Peers notice an end before the launcher does, and a reason may be printed after the end.
      const bool is_same_end = first != nullptr && first->sign != sign &&
                               (sign < Sign::crash || host_of_ending(*ending) == host_of_ending(*first) ||
                                host_of_ending(*first).empty());
      if (first == nullptr || (precedes(*ending, *first) && (!is_same_end || sign == Sign::cancelled)))
        first = ending;
    }
  }
  return first;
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
    if (clue->time && clue->sign != Sign::crash && (first == nullptr || clue->time < first->time))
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
