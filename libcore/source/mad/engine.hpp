#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <unordered_map>

#include "source/mad/agent_record.hpp"
#include "source/mad/packet.hpp"
#include "source/mad/reply.hpp"

namespace rdmakit {

struct MadOptions {
  std::chrono::milliseconds timeout{200};  ///< Before a query is repeated.
  unsigned retries = 3;
  /// SMPs share a lane that has no flow control, so their window is small.
  unsigned smp_window = 8;
  unsigned pma_window = 128;
  std::shared_ptr<const ManagementKeys> keys = std::make_shared<const ManagementKeys>();
  uint8_t service_level = 0;
  std::optional<SteadyTime> deadline;
  /// Called often while the engine runs, for a progress line.
  std::function<void()> on_progress;
};

/// Keeps many MADs in flight within the windows, taking turns among agents, since each agent serves one
/// MAD at a time. It retries, follows redirects, and stops asking an agent that has gone silent.
///
/// A try that is overdue gives up its place in the window, but the kernel goes on listening for it until
/// the query's last try is over. So a slow agent is heard, and a dead one holds nobody up.
class MadEngine {
  using Done = std::function<void(const MadResult&, Payload)>;
  struct Request {
    Query query;
    Done done;
    std::function<bool()> still_wanted;
  };
  static constexpr unsigned window_per_agent = 2;
  static constexpr unsigned line_count = 2 * window_per_agent;

 public:
  class Agent {
   public:
    explicit Agent(Destination destination) : destination_(std::move(destination)) {}
    const Destination& destination() const { return destination_; }
    const AgentRecord& record() const { return record_; }
    /// For when the agent has said who it is.
    void use_key(MKey key) { destination_.key = key; }
    /// For one that may take much longer than firmware does.
    void allow(std::chrono::milliseconds patience) { record_.expect_patience(patience); }
    void shares_chip_with(const Agent& other) { record_.expect_pace_of(other.record_); }

   private:
    friend class MadEngine;
    /// Idle agents go first, and among equals those that are known to answer.
    unsigned line() const { return 2 * in_flight_ + (record_.has_answered() ? 0 : 1); }

    Destination destination_;
    AgentRecord record_;
    std::list<Request> waiting_;
    unsigned in_flight_ = 0;
    bool has_lost_a_query_ = false;
    bool is_casual_ = false;
    std::array<bool, line_count> in_line_{};
  };

  MadEngine(MadTransport& transport, MadOptions options);

  /// Agents live as long as the engine.
  Agent& agent(Destination destination) { return agents_.emplace_back(std::move(destination)); }
  /// There is one per LID, so that its window holds even if two ports claim that LID.
  Agent& performance_agent(Lid lid) { return general_agent(MadClass::performance, lid); }
  /// It shares the performance agents' window.
  Agent& vendor_agent(Lid lid) { return general_agent(MadClass::vendor, lid); }

  /// For asking in passing. Each query has one try, and run() does not wait for it, so it may never be done.
  Agent& casual_agent(Destination destination);

  /// `done` is called once with a Reply<Value>, from run(), and may ask for more. If `still_wanted` is
  /// false when the query's turn comes, the query is dropped without that call.
  template <class Value, class Handler>
  void get(Agent& agent, const Attribute<Value>& attribute, uint32_t selector, Handler done,
           std::function<bool()> still_wanted = {}) {
    auto decoding = [&attribute, done = std::move(done)](const MadResult& result, Payload payload) {
      done(Reply<Value>{result, result.ok() ? attribute.decode(payload) : Value()});
    };
    submit(agent, {{&attribute, selector}, std::move(decoding), std::move(still_wanted)});
  }
  void clear(Agent& agent, PortNumber port, const CounterClear& what,
             std::function<void(const MadResult&)> done);
  /// Returns when every request is done. It waits for casual ones only while `is_worth_waiting`.
  void run(const std::function<bool()>& is_worth_waiting = {});
  /// Another engine on the same transport, for work that may be given up: it has fewer tries and a time
  /// limit.
  MadEngine for_extras(SteadyClock::duration limit) const;

  const MadOptions& options() const { return options_; }
  const ManagementKeys& keys() const { return *options_.keys; }
  std::optional<Guid> own_port_guid() const { return transport_.port_guid(); }
  /// Whether directed routes start at this port.
  bool is_own_port(const Port& port) const {
    return port.port_guid && port.port_guid == own_port_guid() &&
           transport_.plane().value_or(port.number) == port.number;
  }
  SteadyTime now() const { return transport_.now(); }
  const QueryLosses& losses() const { return losses_; }
  bool missed_deadline() const { return missed_deadline_; }

 private:
  /// A query from its first try to its end.
  struct Flight {
    enum class Phase {
      awaited,    ///< Its latest try is not overdue yet.
      paused,     ///< It is sent again when it is due.
      queued,     ///< It waits for a place in the window, to be repeated.
      lingering,  ///< It has no tries left, but a late reply may still come.
    };
    Agent* agent = nullptr;
    Request request;
    Phase phase = Phase::awaited;
    std::vector<uint32_t> open_tries;  ///< The transactions that the kernel still listens for.
    SteadyTime due;
    SteadyTime listening_ends;
    std::optional<SteadyTime> holds_place_until;
    unsigned failed_tries = 0;
    unsigned busy_replies = 0;
    unsigned redirects = 0;
  };
  using FlightRef = std::list<Flight>::iterator;
  struct Try {
    FlightRef flight;
    SteadyTime sent;
    unsigned earlier_failures = 0;
  };
  struct Lane {
    unsigned window = 0;
    unsigned in_flight = 0;
    std::array<std::deque<Agent*>, line_count> lines;
    std::deque<FlightRef> repeats;           ///< To agents that have answered. These go first.
    std::deque<FlightRef> doubtful_repeats;  ///< To agents that never have. These go last.
  };

  Agent& general_agent(MadClass management_class, Lid lid);
  void submit(Agent& agent, Request request);
  Lane& lane_of(const Agent& agent);
  void join_line(Agent& agent);
  static Agent* next_in_line(Lane& lane);
  bool fill(Lane& lane);
  void start_next(Agent& agent);
  bool past_deadline();

  void send(FlightRef flight);
  void pause(Flight& flight);
  void hold_place(Flight& flight, SteadyTime until);
  void give_up_place(Flight& flight);
  void set_timer(Flight& flight, Flight::Phase phase, SteadyTime due);
  void handle(const ReceivedMad& mad);
  void handle_status(FlightRef flight, const MadBytes& mad);
  void handle_silence(FlightRef flight);
  void count_losses(Agent& agent, unsigned sent, unsigned lost);
  void handle_timers();
  void repeat(FlightRef flight);
  void leave_queue(FlightRef flight);
  void finish(FlightRef flight, MadOutcome outcome, uint16_t status = 0, Payload payload = {});

  MadTransport& transport_;
  MadOptions options_;
  Lane smps_;
  Lane performance_;
  std::deque<Agent> agents_;
  std::unordered_map<uint32_t, Agent*> general_agents_;  ///< By class and LID.
  std::list<Flight> flights_;
  std::unordered_map<uint32_t, Try> tries_;  ///< By transaction.
  size_t needed_requests_ = 0;               ///< Those that are not casual, and not done.
  SteadyTime next_timer_ = SteadyTime::max();
  QueryLosses losses_;
  bool missed_deadline_ = false;
};

}  // namespace rdmakit
