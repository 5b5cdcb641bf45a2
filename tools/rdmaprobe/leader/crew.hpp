#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "base/warn.hpp"
#include "cli/terminal.hpp"
#include "rdmaprobe/launch/launch.hpp"
#include "rdmaprobe/wire/channel.hpp"

namespace rdmakit::probe {

/// The leader's connections to all ranks. A rank that fails, or does not answer in time, is given up, and the
/// others go on.
class Crew {
 public:
  /// Waits until all ranks have come, or none has for that long. `own` leads to rank 0's adapters. `listener`
  /// may be null.
  Crew(const Launch& launch, const Key& key, net::Socket own, const net::Listener* listener, Seconds patience,
       const Warn& warn);

  /// By rank. Empty for one that never came.
  const std::vector<std::optional<Hello>>& hellos() const { return hellos_; }
  const std::vector<AbsentRank>& absent() const { return absent_; }

  /// Sends each rank its order, and returns the answers by rank. `work` is how long they may be busy with it.
  template <class Answer>
  std::vector<std::optional<Answer>> ask(std::string_view activity, Seconds work,
                                         const std::function<Message(uint32_t rank)>& order) {
    std::vector<std::optional<Answer>> answers(hellos_.size());
    exchange(activity, work, order, [&](uint32_t rank, Message& message) {
      if (!std::holds_alternative<Answer>(message)) throw net::WireError("it gave the wrong kind of answer");
      answers[rank] = std::get<Answer>(std::move(message));
    });
    return answers;
  }
  /// `cause` follows the rank's name in a sentence.
  void give_up(uint32_t rank, const std::string& cause);
  void dismiss();

 private:
  struct Stranger {
    Channel channel;
    SteadyTime since;
  };

  void gather(const Key& key, const net::Listener* listener, Seconds patience, const Warn& warn);
  /// Returns whether it has proved to be a rank.
  bool admit(Channel& channel);
  void exchange(std::string_view activity, Seconds work, const std::function<Message(uint32_t)>& order,
                const std::function<void(uint32_t, Message&)>& take);
  void attempt(uint32_t rank, const std::function<void(Channel&)>& work);
  /// Sleeps until a descriptor is ready, or a moment has passed, and keeps the ranks from giving up.
  void pause(std::vector<pollfd>& descriptors, const std::string& progress);

  const Launch& launch_;
  std::vector<std::optional<Hello>> hellos_;
  std::vector<std::optional<Channel>> channels_;
  std::list<Stranger> strangers_;
  std::vector<AbsentRank> absent_;
  SteadyTime next_heartbeat_;
  ProgressLine progress_;
};

}  // namespace rdmakit::probe
