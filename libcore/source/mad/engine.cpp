#include "source/mad/engine.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rdmakit {
namespace {

using std::chrono::milliseconds;

/// How long the engine waits for a reply before it looks at its own timers.
constexpr milliseconds engine_tick{10};
/// The kernel reports timeouts, but says nothing of a MAD that failed to leave. This is how much longer
/// than the timeout the engine waits for its report.
constexpr milliseconds report_grace{500};
constexpr unsigned most_busy_replies = 20;
constexpr unsigned most_redirects = 3;

}  // namespace

std::string MadReply::reason() const {
  constexpr std::array<std::string_view, 9> reasons{"answered",
                                                    "no answer",
                                                    "not supported",
                                                    "",
                                                    "the agent stayed busy",
                                                    "unusable redirect",
                                                    "malformed reply",
                                                    "could not send",
                                                    "the deadline passed"};
  if (outcome == MadOutcome::rejected) return fmt::format("refused with status {:#x}", status);
  return std::string(reasons[static_cast<size_t>(outcome)]);
}

MadEngine::MadEngine(MadTransport& transport, MadOptions options)
    : transport_(transport),
      options_(std::move(options)),
      smps_{options_.smp_window},
      performance_{options_.pma_window} {}

MadEngine::Agent& MadEngine::performance_agent(Lid lid) {
  Agent*& known = performance_agents_[lid];
  if (known == nullptr) known = &agent(performance_agent_at(lid, options_.service_level));
  return *known;
}

void MadEngine::submit(Agent& agent, Query query, Done done, std::function<bool()> still_wanted) {
  agent.waiting_.push_back({query, std::move(done), std::move(still_wanted)});
  join_line(agent);
}

void MadEngine::run() {
  for (;;) {
    fill(smps_);
    fill(performance_);
    if (flights_.empty()) {
      // A request that was turned down without being sent may have queued others in the first lane.
      if (smps_.lines[0].empty()) return;
      continue;
    }
    if (options_.on_progress) options_.on_progress();
    const auto mad = past_deadline() ? std::nullopt : transport_.receive(engine_tick);
    mad ? handle(*mad) : handle_overdue();
  }
}

MadEngine::Lane& MadEngine::lane_of(const Agent& agent) {
  return agent.destination_.management_class == MadClass::performance ? performance_ : smps_;
}

void MadEngine::join_line(Agent& agent) {
  const unsigned load = agent.in_flight_;
  if (agent.waiting_.empty() || load >= window_per_agent || agent.in_line_[load]) return;
  agent.in_line_[load] = true;
  lane_of(agent).lines[load].push_back(&agent);
}

MadEngine::Agent* MadEngine::next_in_line(Lane& lane) {
  for (unsigned load = 0; load < window_per_agent; ++load) {
    for (auto& line = lane.lines[load]; !line.empty();) {
      Agent* agent = line.front();
      line.pop_front();
      agent->in_line_[load] = false;
      // An agent whose load has changed since it joined this line is in the right one too.
      if (agent->in_flight_ == load && !agent->waiting_.empty()) return agent;
    }
  }
  return nullptr;
}

void MadEngine::fill(Lane& lane) {
  while (lane.in_flight < lane.window) {
    Agent* agent = next_in_line(lane);
    if (agent == nullptr) return;
    Request request = std::move(agent->waiting_.front());
    agent->waiting_.pop_front();
    if (!request.still_wanted || request.still_wanted()) {
      if (const auto refusal = reason_not_to_send(*agent, request.query)) {
        request.done({*refusal});
      } else {
        ++agent->in_flight_;
        ++lane.in_flight;
        send({agent, std::move(request)});
      }
    }
    join_line(*agent);
  }
}

std::optional<MadOutcome> MadEngine::reason_not_to_send(const Agent& agent, const Query& query) {
  const auto& unanswered = agent.unanswered_attributes_;
  if (agent.silent_ || std::count(unanswered.begin(), unanswered.end(), query.attribute) > 0) {
    return MadOutcome::no_answer;
  }
  return past_deadline() ? std::optional(MadOutcome::deadline) : std::nullopt;
}

bool MadEngine::past_deadline() {
  missed_deadline_ = options_.deadline && now() >= *options_.deadline;
  return missed_deadline_;
}

void MadEngine::send(Flight flight) {
  const Destination& to = flight.agent->destination_;
  const uint32_t transaction = transport_.next_transaction();
  if (transport_.send(build_mad(to, flight.request.query, transaction, options_.m_key), to.address,
                      options_.timeout)) {
    flight.paused = false;
    flight.due = now() + options_.timeout + report_grace;
    flights_.emplace(transaction, std::move(flight));
  } else if (++flight.failed_tries > options_.retries) {
    finish(flight, {MadOutcome::not_sent});
  } else {
    pause(std::move(flight));
  }
}

/// The flight keeps its place in the windows, under a transaction that was never sent.
void MadEngine::pause(Flight flight) {
  flight.paused = true;
  flight.due = now() + engine_tick;
  flights_.emplace(transport_.next_transaction(), std::move(flight));
}

void MadEngine::handle(const ReceivedMad& mad) {
  auto entry = flights_.extract(transaction_of(mad.bytes));
  if (entry.empty()) return;  // Late, or a duplicate.
  Flight& flight = entry.mapped();
  if (mad.timed_out) return handle_timeout(std::move(flight));

  flight.agent->timeouts_in_a_row_ = 0;
  flight.agent->has_answered_ = true;
  if (answers(mad, flight.agent->destination_, flight.request.query))
    return handle_status(std::move(flight), mad.bytes);
  if (++flight.failed_tries > options_.retries) return finish(flight, {MadOutcome::garbled});
  send(std::move(flight));
}

void MadEngine::handle_status(Flight flight, const MadBytes& mad) {
  const uint16_t status = status_of(mad);
  Destination& destination = flight.agent->destination_;
  if (status == 0) return finish(flight, {MadOutcome::answered, payload_of(mad)});
  if (status == IB_MAD_STS_BUSY) {
    if (++flight.busy_replies > most_busy_replies) return finish(flight, {MadOutcome::busy});
    return pause(std::move(flight));
  }
  if (status == IB_MAD_STS_REDIRECT && destination.management_class == MadClass::performance) {
    const auto target = redirect_target(mad);
    if (!target || ++flight.redirects > most_redirects) return finish(flight, {MadOutcome::bad_redirect});
    destination.address = *target;
    return send(std::move(flight));
  }
  const bool unsupported =
      status == IB_MAD_STS_METHOD_NOT_SUPPORTED || status == IB_MAD_STS_METHOD_ATTR_NOT_SUPPORTED;
  finish(flight, {unsupported ? MadOutcome::unsupported : MadOutcome::rejected, {}, status});
}

// An agent that has answered before gets twice the patience, since a lossy cable also makes runs of
// timeouts. When patience ends, only that attribute is given up: some agents ignore what they do not
// support. One more timeout, on any other attribute, and the agent is silent.
void MadEngine::handle_timeout(Flight flight) {
  Agent& agent = *flight.agent;
  const unsigned patience = (options_.retries + 1) * (agent.has_answered_ ? 2 : 1);
  if (++agent.timeouts_in_a_row_ >= patience) {
    auto& unanswered = agent.unanswered_attributes_;
    const uint16_t attribute = flight.request.query.attribute;
    if (std::count(unanswered.begin(), unanswered.end(), attribute) == 0) {
      agent.silent_ = !agent.has_answered_ || agent.timeouts_in_a_row_ > patience;
      unanswered.push_back(attribute);
    }
  }
  if (++flight.failed_tries > options_.retries || agent.silent_)
    return finish(flight, {MadOutcome::no_answer});
  send(std::move(flight));
}

void MadEngine::handle_overdue() {
  const bool give_up = past_deadline();
  const SteadyTime time = now();
  std::vector<uint32_t> overdue;
  for (const auto& [transaction, flight] : flights_) {
    if (give_up || flight.due <= time) overdue.push_back(transaction);
  }
  std::sort(overdue.begin(), overdue.end());
  for (const uint32_t transaction : overdue) {
    Flight flight = std::move(flights_.extract(transaction).mapped());
    if (give_up) {
      finish(flight, {MadOutcome::deadline});
    } else if (flight.paused) {
      send(std::move(flight));
    } else {
      handle_timeout(std::move(flight));
    }
  }
}

void MadEngine::finish(const Flight& flight, const MadReply& reply) {
  --flight.agent->in_flight_;
  --lane_of(*flight.agent).in_flight;
  join_line(*flight.agent);
  flight.request.done(reply);
}

}  // namespace rdmakit
