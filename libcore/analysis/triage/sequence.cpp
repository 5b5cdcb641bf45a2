#include "analysis/triage/sequence.hpp"

#include <algorithm>
#include <array>

namespace rdmakit {
namespace {

bool may_have_caused(const Clue& other, const Clue& ending, bool is_first_of_its_kind) {
  if (other.status == flushed) return false;
  const bool is_network_error = is_job_failure(other.sign) && other.sign < Sign::gave_up;
  // A crash has a reason of its own. An end that has none may follow from any complaint.
  const bool is_lesser_complaint = other.sign == Sign::gave_up || other.sign == Sign::warning ||
                                   other.sign == Sign::link_down || other.sign == Sign::adapter_dead;
  if (!is_network_error && (is_crash(ending.sign) || !is_lesser_complaint)) return false;
  // A launcher may print an end late. Had the network failed, those who timed out would have ended sooner.
  if (is_first_of_its_kind && ending.sign > Sign::peer_gone && is_aimed_at(other, ending)) return false;
  const bool is_own = !other.host().empty() && other.host() == host_of_ending(ending);
  return precedes(other, ending) || (is_own && !precedes(ending, other));
}

/// A program may catch an exception and go on. Where peers miss a host, it must be that one, and soon after.
bool may_be_fatal(const Clue& exception, const Clues& clues) {
  constexpr std::chrono::minutes soon{5};
  Clues timeouts;
  std::ranges::copy_if(clues, std::back_inserter(timeouts), &Clue::is_timeout);
  if (timeouts.empty()) return true;
  if (exception.time && timeouts[0]->time > *exception.time + soon) return false;
  if (exception.host().empty() && !exception.speaker.rank.empty()) return true;
  return std::ranges::none_of(timeouts, &Clue::peer_is_host) ||
         std::ranges::any_of(timeouts, [&](const Clue* each) { return is_aimed_at(*each, exception); });
}

bool tells_of_an_end(const Clue& clue, const Clues& clues) {
  // A process's own helper thread is often the peer that has closed.
  if (clue.sign == Sign::socket_closed)
    return clue.peer_is_host && !clue.host().empty() && clue.peer != clue.host();
  if (clue.sign == Sign::exception) return may_be_fatal(clue, clues);
  // The kernel tells of other jobs' processes too.
  const auto is_soon_after = [&](const Clue* each) {
    return is_job_failure(each->sign) && !each->is_of_system && clue.time && each->time &&
           std::chrono::abs(*each->time - *clue.time) < std::chrono::minutes(2);
  };
  return !clue.is_of_system || std::ranges::any_of(clues, is_soon_after);
}

/// Of two lines about one end, that which has more to say.
bool is_better(const Clue& ending, const Clue& best) {
  const bool is_same_end = host_of_ending(best).empty() || host_of_ending(ending).empty() ||
                           host_of_ending(ending) == host_of_ending(best);
  if (is_same_end && ending.sign == best.sign &&
      host_of_ending(best).empty() != host_of_ending(ending).empty())
    return host_of_ending(best).empty();
  // Peers notice an end before the launcher does, and a reason may be printed after the end.
  const bool is_only_earlier = ending.sign != best.sign && ending.sign != Sign::cancelled &&
                               (is_same_end || ending.sign <= Sign::peer_gone);
  return precedes(ending, best) && !is_only_earlier;
}

}  // namespace

const std::string& host_of_ending(const Clue& clue) {
  return clue.sign <= Sign::peer_gone ? clue.peer : clue.host();
}

bool precedes(const Clue& a, const Clue& b) {
  constexpr std::chrono::seconds close{5};
  if (a.time && b.time && std::chrono::abs(*a.time - *b.time) > close) return a.time < b.time;
  return a.file == b.file && a.line < b.line;
}

bool is_aimed_at(const Clue& timeout, const Clue& ending) {
  return timeout.is_timeout() && timeout.peer_is_host && timeout.peer == host_of_ending(ending);
}

const Clue* first_ending_among(const Clues& clues) {
  // Later ones have a complaint before them if these do.
  constexpr size_t most_tried = 200;
  // Of those that cannot be ordered, one that gives a reason tells more.
  constexpr std::array by_worth{Sign::node_failed, Sign::gpu_failed, Sign::crash,         Sign::exception,
                                Sign::task_ended,  Sign::peer_gone,  Sign::socket_closed, Sign::cancelled};
  const Clue* best = nullptr;
  for (const Sign sign : by_worth) {
    size_t tried = 0;
    for (const Clue* ending : clues) {
      if (ending->sign != sign || ++tried > most_tried || !tells_of_an_end(*ending, clues)) continue;
      const bool is_first = is_crash(sign) || (tried == 1 && ending->text != "Terminated");
      if (std::ranges::any_of(clues,
                              [&](const Clue* each) { return may_have_caused(*each, *ending, is_first); }))
        continue;
      if (best == nullptr || is_better(*ending, *best)) best = ending;
    }
  }
  return best;
}

}  // namespace rdmakit
