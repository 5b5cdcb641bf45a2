#pragma once

#include <deque>
#include <functional>
#include <list>
#include <unordered_map>

#include "source/mad/packet.hpp"

namespace rdmakit {

struct MadOptions {
  std::chrono::milliseconds timeout{200};  ///< For each try.
  unsigned retries = 3;
  /// SMPs share a lane that has no flow control, so their window is small.
  unsigned smp_window = 8;
  unsigned pma_window = 128;
  uint64_t m_key = 0;
  uint8_t service_level = 0;
  std::optional<SteadyTime> deadline;
  /// Called often while the engine runs, for a progress line.
  std::function<void()> on_progress;
};

enum class MadOutcome {
  answered,
  no_answer,
  unsupported,
  rejected,
  busy,
  bad_redirect,
  garbled,
  not_sent,
  deadline
};

struct MadReply {
  MadOutcome outcome = MadOutcome::answered;
  std::span<const uint8_t> payload;  ///< Valid during the callback, if answered.
  uint16_t status = 0;

  bool ok() const { return outcome == MadOutcome::answered; }
  /// Why it failed: "no answer".
  std::string reason() const;
};

/// Keeps many MADs in flight within the windows, taking turns among agents, since each agent serves one
/// MAD at a time. It retries, follows redirects, and stops asking an agent that has gone silent.
class MadEngine {
 public:
  static constexpr unsigned window_per_agent = 2;

  using Done = std::function<void(const MadReply&)>;

  struct Request {
    Query query;
    Done done;
    std::function<bool()> still_wanted;
  };

  class Agent {
   public:
    explicit Agent(Destination destination) : destination_(std::move(destination)) {}
    const Destination& destination() const { return destination_; }
    /// Whether it has let any query go unanswered for good.
    bool is_silent() const { return !unanswered_attributes_.empty(); }

   private:
    friend class MadEngine;
    Destination destination_;
    std::list<Request> waiting_;
    unsigned in_flight_ = 0;
    std::array<bool, window_per_agent> in_line_{};
    unsigned timeouts_in_a_row_ = 0;
    bool has_answered_ = false;
    bool silent_ = false;
    std::vector<uint16_t> unanswered_attributes_;
  };

  MadEngine(MadTransport& transport, MadOptions options);

  /// Lives as long as the engine.
  Agent& agent(Destination destination) { return agents_.emplace_back(std::move(destination)); }
  /// There is one per LID, so that its window holds even if two ports claim that LID.
  Agent& performance_agent(Lid lid);
  /// `done` is called once, from run(), and may submit more. If `still_wanted` is false when the query's
  /// turn comes, the query is dropped without that call.
  void submit(Agent& agent, Query query, Done done, std::function<bool()> still_wanted = {});
  /// Returns when every request is done.
  void run();

  SteadyTime now() const { return transport_.now(); }
  bool missed_deadline() const { return missed_deadline_; }

 private:
  struct Lane {
    unsigned window = 0;
    unsigned in_flight = 0;
    /// Agents with work, by how many MADs they have in flight. Idle ones go first.
    std::array<std::deque<Agent*>, window_per_agent> lines;
  };
  struct Flight {
    Agent* agent = nullptr;
    Request request;
    unsigned failed_tries = 0;
    unsigned busy_replies = 0;
    unsigned redirects = 0;
    bool paused = false;  ///< Not on the wire; it is sent again when it is due.
    SteadyTime due;
  };

  Lane& lane_of(const Agent& agent);
  void join_line(Agent& agent);
  Agent* next_in_line(Lane& lane);
  void fill(Lane& lane);
  std::optional<MadOutcome> reason_not_to_send(const Agent& agent, const Query& query);
  bool past_deadline();

  void send(Flight flight);
  void pause(Flight flight);
  void handle(const ReceivedMad& mad);
  void handle_status(Flight flight, const MadBytes& mad);
  void handle_timeout(Flight flight);
  void handle_overdue();
  void finish(const Flight& flight, const MadReply& reply);

  MadTransport& transport_;
  MadOptions options_;
  Lane smps_;
  Lane performance_;
  std::deque<Agent> agents_;
  std::unordered_map<Lid, Agent*> performance_agents_;
  std::unordered_map<uint32_t, Flight> flights_;  ///< By transaction.
  bool missed_deadline_ = false;
};

}  // namespace rdmakit
