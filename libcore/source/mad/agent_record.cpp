#include "source/mad/agent_record.hpp"

#include <algorithm>

namespace rdmakit {

void AgentRecord::note_reply(const AttributeInfo* attribute, SteadyClock::duration took) {
  slowest_reply_ = std::max(slowest_reply_, took);
  silences_in_a_row_ = 0;
  has_answered_ = true;
  silent_ = false;
  std::erase(ignored_, attribute);
}

// An agent that has answered before gets twice as many tries, since a lossy cable also makes runs of
// silence. When those are used up, only that attribute is given up: some agents ignore what they do not
// support. One more silence, on any other attribute, and the agent is silent.
void AgentRecord::note_silence(const AttributeInfo* attribute, unsigned tries_per_query) {
  const unsigned allowed = tries_per_query * (has_answered_ ? 2 : 1);
  if (++silences_in_a_row_ < allowed || std::count(ignored_.begin(), ignored_.end(), attribute) > 0) return;
  silent_ = !has_answered_ || silences_in_a_row_ > allowed;
  ignored_.push_back(attribute);
}

bool AgentRecord::ignores(const AttributeInfo* attribute) const {
  return silent_ || std::count(ignored_.begin(), ignored_.end(), attribute) > 0;
}

// An agent serves one MAD at a time, repeats included. Repeating at the usual pace would bury a slow one.
std::chrono::milliseconds AgentRecord::patience(std::chrono::milliseconds timeout) const {
  return std::clamp(std::chrono::ceil<std::chrono::milliseconds>(margin * slowest_reply_), timeout,
                    16 * timeout);
}

}  // namespace rdmakit
