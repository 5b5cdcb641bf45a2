#include "rdmaprobe/leader/crew.hpp"

#include <algorithm>
#include <numeric>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "rdmaprobe/rank/follower.hpp"

namespace rdmakit::probe {
namespace {

constexpr std::chrono::seconds time_to_prove{10};
constexpr std::chrono::seconds time_to_answer_an_order{15};
/// Beside the ranks that have yet to come.
constexpr size_t most_strangers = 256;

/// Empty if there is none.
std::string objection_to(const Hello& hello, const std::vector<std::optional<Hello>>& known) {
  if (hello.ranks != known.size() || hello.rank >= known.size())
    return fmt::format("the leader has {}", counted(known.size(), "rank"));
  if (known[hello.rank]) return fmt::format("another process is rank {}", hello.rank);
  if (!is_host_name(without_domain(hello.name))) return "its name is no host's";
  const auto is_unsound = [](const Offer& offer) {
    return offer.obstacle.empty() && offer.address.queue_pair == 0;
  };
  return hello.offers.size() > most_adapters_of_a_rank || std::ranges::any_of(hello.offers, is_unsound)
             ? "its adapters make no sense"
             : "";
}

}  // namespace

Crew::Crew(const Launch& launch, const Key& key, net::Socket own, const net::Listener* listener,
           Seconds patience, const Warn& warn)
    : launch_(launch), hellos_(launch.ranks), channels_(launch.ranks) {
  strangers_.push_back(
      {Channel(std::move(own), SealedStream::End::leader, key), SteadyTime::max() - time_to_prove});
  gather(key, listener, patience, warn);
  strangers_.clear();
  for (uint32_t rank = 0; rank < launch.ranks; ++rank) {
    if (!hellos_[rank]) give_up(rank, "never came");
  }
}

void Crew::gather(const Key& key, const net::Listener* listener, Seconds patience, const Warn& warn) {
  size_t present = 0;
  size_t turned_away = 0;
  std::string first_turned_away;
  for (SteadyTime latest = SteadyClock::now();
       present < hellos_.size() && SteadyClock::now() - latest < patience;) {
    std::vector<pollfd> descriptors{{listener != nullptr ? listener->fd() : -1, POLLIN, 0}};
    for (Stranger& each : strangers_) descriptors.push_back(each.channel.interest());
    pause(descriptors, fmt::format("{} of {} are here", present, counted(hellos_.size(), "rank")));
    const SteadyTime now = SteadyClock::now();
    auto descriptor = descriptors.begin();
    strangers_.remove_if([&](Stranger& each) {
      try {
        const bool has_joined = (++descriptor)->revents != 0 && admit(each.channel);
        if (!has_joined && now > each.since + time_to_prove) throw Failure("it did not prove itself in time");
        present += has_joined ? 1 : 0;
        if (has_joined) latest = now;
        return has_joined;
      } catch (const Failure& error) {
        if (turned_away++ == 0)
          first_turned_away = fmt::format("{}, since {}", each.channel.peer().host, error.what());
        return true;
      }
    });
    for (size_t count = 0; descriptors[0].revents != 0 && count < most_strangers / 4; ++count) {
      // The first is the leader's own, as long as that has not joined.
      if (strangers_.size() > most_strangers + hellos_.size() - present)
        strangers_.erase(std::next(strangers_.begin()));
      auto socket = listener->accept();
      if (!socket) break;
      strangers_.push_back({Channel(std::move(*socket), SealedStream::End::leader, key), now});
    }
  }
  progress_.erase();
  if (turned_away > 0)
    warn(fmt::format("turned away {}; the first was from {}", counted(turned_away, "connection"),
                     first_turned_away));
}

bool Crew::admit(Channel& channel) {
  const auto message = channel.receive();
  if (!message) return false;
  const auto* hello = std::get_if<Hello>(&*message);
  const std::string objection = hello != nullptr ? objection_to(*hello, hellos_) : "it did not say who it is";
  channel.send(objection.empty() ? Message(Wait()) : Message(Bye{objection}));
  if (hello == nullptr || !objection.empty()) throw Failure("{}", objection);
  hellos_[hello->rank] = *hello;
  channels_[hello->rank] = std::move(channel);
  return true;
}

void Crew::attempt(uint32_t rank, const std::function<void(Channel&)>& work) {
  try {
    if (auto& channel = channels_[rank]) work(*channel);
  } catch (const net::WireError& error) {
    give_up(rank, fmt::format("made no sense: {}", error.what()));
  } catch (const Failure&) {
    give_up(rank, "ended during the run");
  }
}

void Crew::pause(std::vector<pollfd>& descriptors, const std::string& progress) {
  constexpr int moment_ms = 100;
  if (progress_.due()) progress_.show(progress);
  if (SteadyClock::now() >= next_heartbeat_) {
    next_heartbeat_ = SteadyClock::now() + heartbeat;
    for (uint32_t rank = 0; rank < channels_.size(); ++rank)
      attempt(rank, [](Channel& channel) { channel.send(Wait()); });
  }
  ::poll(descriptors.data(), descriptors.size(), moment_ms);
}

void Crew::exchange(std::string_view activity, Seconds work, const std::function<Message(uint32_t)>& order,
                    const std::function<void(uint32_t, Message&)>& take) {
  std::vector<uint32_t> pending(channels_.size());
  std::iota(pending.begin(), pending.end(), 0);
  for (const uint32_t rank : pending) attempt(rank, [&](Channel& channel) { channel.send(order(rank)); });
  const SteadyTime start = SteadyClock::now();
  // If the leader itself was held up, the answers may have long been there. So the last look comes after the
  // time.
  for (bool is_late = false; !pending.empty() && !is_late;) {
    const Seconds elapsed = SteadyClock::now() - start;
    is_late = elapsed > work + time_to_answer_an_order;
    std::vector<pollfd> descriptors;
    for (const uint32_t rank : pending) {
      auto& channel = channels_[rank];
      descriptors.push_back(channel ? channel->interest() : pollfd{-1, 0, 0});
    }
    pause(descriptors,
          fmt::format("{}: {:.0f} s, {} to go", activity, elapsed.count(), counted(pending.size(), "rank")));
    std::vector<uint32_t> rest;
    for (size_t index = 0; index < pending.size(); ++index) {
      const uint32_t rank = pending[index];
      attempt(rank, [&](Channel& channel) {
        auto answer = descriptors[index].revents != 0 ? channel.receive() : std::nullopt;
        answer ? take(rank, *answer) : rest.push_back(rank);
      });
    }
    pending = std::move(rest);
  }
  for (const uint32_t rank : pending) give_up(rank, "stopped answering");
}

void Crew::give_up(uint32_t rank, const std::string& cause) {
  const auto& hello = hellos_[rank];
  if (hello && !channels_[rank]) return;
  const std::string name = hello                          ? hello->name
                           : launch_.host_of_rank.empty() ? ""
                                                          : launch_.host_of_rank[rank];
  absent_.push_back({rank, std::string(without_domain(name)), cause});
  channels_[rank].reset();
}

void Crew::dismiss() {
  progress_.erase();
  for (auto& channel : channels_) {
    try {
      if (channel) channel->send(Bye());
    } catch (const Failure&) {
      // It has given all that was asked of it.
    }
  }
}

}  // namespace rdmakit::probe
