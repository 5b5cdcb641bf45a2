#include "source/mad/engine.hpp"

#include <algorithm>
#include <stdexcept>

namespace rdmakit {
namespace {

using std::chrono::milliseconds;

/// The longest that the engine waits for a reply before it looks at the deadline, and a busy agent's rest.
constexpr milliseconds engine_tick{10};
/// The kernel reports timeouts, but says nothing of a MAD that failed to leave. This is how much longer
/// than the timeout the engine waits for its report.
constexpr milliseconds report_grace{500};
constexpr unsigned most_busy_replies = 20;
constexpr unsigned most_redirects = 3;

}  // namespace

MadEngine::MadEngine(MadTransport& transport, MadOptions options)
    : transport_(transport),
      options_(std::move(options)),
      smps_{options_.smp_window},
      performance_{options_.pma_window},
      losses_{.tries = options_.retries + 1} {}

MadEngine::Agent& MadEngine::general_agent(MadClass management_class, Lid lid) {
  Agent*& known = general_agents_[static_cast<uint32_t>(management_class) << 16 | lid];
  if (known == nullptr) known = &agent(general_agent_at(management_class, lid, options_.service_level));
  return *known;
}

MadEngine::Agent& MadEngine::casual_agent(Destination destination) {
  Agent& casual = agent(std::move(destination));
  casual.is_casual_ = true;
  return casual;
}

MadEngine MadEngine::for_extras(SteadyClock::duration limit) const {
  MadOptions options = options_;
  options.retries = std::min(options.retries, 1U);
  options.deadline = std::min(options.deadline.value_or(SteadyTime::max()), now() + limit);
  return {transport_, std::move(options)};
}

void MadEngine::clear(Agent& agent, PortNumber port, const CounterClear& what,
                      std::function<void(const MadResult&)> done) {
  submit(agent, {{attribute::of_counter_blocks[static_cast<size_t>(what.block)], port, what},
                 [done = std::move(done)](const MadResult& result, Payload) { done(result); }});
}

void MadEngine::submit(Agent& agent, Request request) {
  // The classes reuse each other's ids, so the wrong agent would answer with something else.
  if (request.query.attribute->agent != agent.destination_.kind())
    throw std::logic_error("an attribute was asked of the wrong kind of agent");
  if (!agent.is_casual_) ++needed_requests_;
  agent.waiting_.push_back(std::move(request));
  join_line(agent);
}

void MadEngine::run(const std::function<bool()>& is_worth_waiting) {
  for (;;) {
    // A request that is turned down without being sent may queue others in either lane.
    const bool started_smps = fill(smps_);
    if (fill(performance_) || started_smps) continue;
    if (flights_.empty() || (needed_requests_ == 0 && !(is_worth_waiting && is_worth_waiting()))) return;
    if (options_.on_progress) options_.on_progress();
    // Replies that are already here come before timers, or a stall of this process would look like loss.
    const SteadyTime time = now();
    const auto wait =
        std::chrono::ceil<milliseconds>(std::clamp(next_timer_, time, time + engine_tick) - time);
    const auto mad = past_deadline() ? std::nullopt : transport_.receive(wait);
    mad ? handle(*mad) : handle_timers();
  }
}

MadEngine::Lane& MadEngine::lane_of(const Agent& agent) {
  return agent.destination_.kind() == AgentKind::subnet ? smps_ : performance_;
}

void MadEngine::join_line(Agent& agent) {
  const unsigned line = agent.line();
  if (agent.waiting_.empty() || line >= line_count || agent.in_line_[line]) return;
  agent.in_line_[line] = true;
  lane_of(agent).lines[line].push_back(&agent);
}

MadEngine::Agent* MadEngine::next_in_line(Lane& lane) {
  for (unsigned index = 0; index < line_count; ++index) {
    for (auto& line = lane.lines[index]; !line.empty();) {
      Agent* agent = line.front();
      line.pop_front();
      agent->in_line_[index] = false;
      // An agent whose line has changed since it joined this one is in the right one too.
      if (agent->line() == index && !agent->waiting_.empty()) return agent;
    }
  }
  return nullptr;
}

/// Returns whether it took up any work.
bool MadEngine::fill(Lane& lane) {
  bool worked = false;
  for (; lane.in_flight < lane.window; worked = true) {
    if (!lane.repeats.empty()) {
      repeat(lane.repeats.front());
    } else if (Agent* agent = next_in_line(lane)) {
      start_next(*agent);
    } else if (!lane.doubtful_repeats.empty()) {
      repeat(lane.doubtful_repeats.front());
    } else {
      break;
    }
  }
  return worked;
}

void MadEngine::start_next(Agent& agent) {
  Request request = std::move(agent.waiting_.front());
  agent.waiting_.pop_front();
  if (!agent.is_casual_) --needed_requests_;
  if (!request.still_wanted || request.still_wanted()) {
    const bool ignored = agent.record_.ignores(request.query.attribute);
    if (ignored || past_deadline()) {
      request.done({ignored ? MadOutcome::no_answer : MadOutcome::deadline, 0, request.query.attribute}, {});
    } else {
      ++agent.in_flight_;
      if (!agent.is_casual_) ++needed_requests_;
      const auto flight = flights_.insert(flights_.end(), {&agent, std::move(request)});
      if (agent.is_casual_) flight->failed_tries = options_.retries;
      send(flight);
    }
  }
  join_line(agent);
}

bool MadEngine::past_deadline() {
  missed_deadline_ = options_.deadline && now() >= *options_.deadline;
  return missed_deadline_;
}

void MadEngine::send(FlightRef flight) {
  const Agent& agent = *flight->agent;
  const milliseconds patience = agent.record_.patience(options_.timeout);
  const milliseconds listen = patience * (options_.retries + 1 - flight->failed_tries);
  const uint32_t transaction = transport_.next_transaction();
  if (!transport_.send(build_mad(agent.destination_, flight->request.query, transaction),
                       agent.destination_.address, listen)) {
    return ++flight->failed_tries > options_.retries ? finish(flight, MadOutcome::not_sent) : pause(*flight);
  }
  const SteadyTime time = now();
  tries_.emplace(transaction, Try{flight, time, flight->failed_tries});
  flight->open_tries.push_back(transaction);
  flight->listening_ends = std::max(flight->listening_ends, time + listen);
  set_timer(*flight, Flight::Phase::awaited, time + patience);
  // A repeat to a node that has never answered is most likely dropped at once, and fills no buffer.
  const bool doubtful = flight->failed_tries > 0 && !agent.record_.has_answered();
  hold_place(*flight, agent.is_casual_ ? time + engine_tick : doubtful ? time + patience / 4 : flight->due);
}

void MadEngine::pause(Flight& flight) {
  set_timer(flight, Flight::Phase::paused, now() + engine_tick);
  hold_place(flight, flight.due);
}

void MadEngine::hold_place(Flight& flight, SteadyTime until) {
  if (!flight.holds_place_until) ++lane_of(*flight.agent).in_flight;
  flight.holds_place_until = until;
  next_timer_ = std::min(next_timer_, until);
}

void MadEngine::give_up_place(Flight& flight) {
  if (flight.holds_place_until) --lane_of(*flight.agent).in_flight;
  flight.holds_place_until.reset();
}

void MadEngine::set_timer(Flight& flight, Flight::Phase phase, SteadyTime due) {
  flight.phase = phase;
  flight.due = due;
  next_timer_ = std::min(next_timer_, due);
}

void MadEngine::handle(const ReceivedMad& mad) {
  const auto entry = tries_.extract(transaction_of(mad.bytes));
  if (entry.empty()) return;  // Another try was answered first, or this is a duplicate.
  const auto [flight, sent, earlier_failures] = entry.mapped();
  const bool is_awaited = flight->phase == Flight::Phase::awaited && flight->open_tries.back() == entry.key();
  std::erase(flight->open_tries, entry.key());
  Agent& agent = *flight->agent;
  if (!mad.timed_out) {
    agent.record_.note_reply(flight->request.query.attribute, now() - sent);
    count_losses(agent, earlier_failures + 1, earlier_failures);
    join_line(agent);
    if (answers(mad, agent.destination_, flight->request.query)) return handle_status(flight, mad.bytes);
  }
  if (is_awaited && mad.timed_out) return handle_silence(flight);
  if (is_awaited)
    return ++flight->failed_tries > options_.retries ? finish(flight, MadOutcome::garbled) : send(flight);
  if (flight->phase == Flight::Phase::lingering && flight->open_tries.empty())
    finish(flight, mad.timed_out ? MadOutcome::no_answer : MadOutcome::garbled);
}

void MadEngine::handle_status(FlightRef flight, const MadBytes& mad) {
  const uint16_t status = status_of(mad);
  if (status == 0) return finish(flight, MadOutcome::answered, 0, payload_of(mad));
  Destination& destination = flight->agent->destination_;
  if (status == IB_MAD_STS_BUSY) {
    if (++flight->busy_replies > most_busy_replies) return finish(flight, MadOutcome::busy);
  } else if (status == IB_MAD_STS_REDIRECT && destination.kind() == AgentKind::performance) {
    const auto target = redirect_target(mad);
    if (!target || ++flight->redirects > most_redirects) return finish(flight, MadOutcome::bad_redirect);
    destination.address = *target;
  } else {
    const bool unsupported =
        status == IB_MAD_STS_METHOD_NOT_SUPPORTED || status == IB_MAD_STS_METHOD_ATTR_NOT_SUPPORTED;
    return finish(flight, unsupported ? MadOutcome::unsupported : MadOutcome::rejected, status);
  }
  // The agent asks for another try, which it gets even if this reply was to the last one.
  flight->failed_tries = std::min(flight->failed_tries, options_.retries);
  leave_queue(flight);
  pause(*flight);
}

void MadEngine::handle_silence(FlightRef flight) {
  AgentRecord& record = flight->agent->record_;
  record.note_silence(flight->request.query.attribute, options_.retries + 1);
  give_up_place(*flight);
  // With no second try, a loss shows only in an agent that answers other queries.
  if (options_.retries == 0 && record.has_answered()) count_losses(*flight->agent, 1, 1);
  if (++flight->failed_tries <= options_.retries && !record.is_silent()) {
    Lane& lane = lane_of(*flight->agent);
    (record.has_answered() ? lane.repeats : lane.doubtful_repeats).push_back(flight);
    return set_timer(*flight, Flight::Phase::queued, SteadyTime::max());
  }
  if (flight->open_tries.empty()) return finish(flight, MadOutcome::no_answer);
  set_timer(*flight, Flight::Phase::lingering, flight->listening_ends + report_grace);
}

void MadEngine::count_losses(Agent& agent, unsigned sent, unsigned lost) {
  if (agent.is_casual_) return;
  losses_.sent += sent;
  losses_.lost += lost;
  if (lost > 0 && !std::exchange(agent.has_lost_a_query_, true)) ++losses_.agents;
}

void MadEngine::handle_timers() {
  const bool give_up = past_deadline();
  const SteadyTime time = now();
  if (!give_up && time < next_timer_) return;
  next_timer_ = SteadyTime::max();
  for (auto next = flights_.begin(); next != flights_.end();) {
    const auto flight = next++;
    if (give_up) {
      finish(flight,
             flight->phase == Flight::Phase::lingering ? MadOutcome::no_answer : MadOutcome::deadline);
    } else if (flight->due > time) {
      if (flight->holds_place_until <= time) give_up_place(*flight);
      next_timer_ = std::min(next_timer_, flight->holds_place_until.value_or(flight->due));
    } else if (flight->phase == Flight::Phase::paused) {
      send(flight);
    } else if (flight->phase == Flight::Phase::awaited) {
      handle_silence(flight);
    } else {
      finish(flight, MadOutcome::no_answer);
    }
  }
}

void MadEngine::repeat(FlightRef flight) {
  leave_queue(flight);
  past_deadline() ? finish(flight, MadOutcome::deadline) : send(flight);
}

void MadEngine::leave_queue(FlightRef flight) {
  if (flight->phase != Flight::Phase::queued) return;
  Lane& lane = lane_of(*flight->agent);
  for (auto* queue : {&lane.repeats, &lane.doubtful_repeats}) {
    if (const auto place = std::find(queue->begin(), queue->end(), flight); place != queue->end()) {
      queue->erase(place);
      break;
    }
  }
  flight->phase = Flight::Phase::paused;
}

void MadEngine::finish(FlightRef flight, MadOutcome outcome, uint16_t status, Payload payload) {
  leave_queue(flight);
  give_up_place(*flight);
  for (const uint32_t transaction : flight->open_tries) tries_.erase(transaction);
  --flight->agent->in_flight_;
  if (!flight->agent->is_casual_) --needed_requests_;
  join_line(*flight->agent);
  const Request request = std::move(flight->request);
  flights_.erase(flight);
  request.done({outcome, status, request.query.attribute}, payload);
}

}  // namespace rdmakit
