#include "rdmaprobe/rank/follower.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "rdmaprobe/rank/loader.hpp"
#include "rdmaprobe/rank/tracer.hpp"

namespace rdmakit::probe {
namespace {

using std::chrono::milliseconds;

constexpr std::chrono::seconds longest_silence{30};
constexpr milliseconds tick{1};

/// A call into a dead adapter may never return, and the process must still end.
void end_unless_back_within(Seconds time) {
  constexpr unsigned grace_seconds = 90;
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view text = "rdmaprobe: an adapter hangs; look in the kernel log\n";
    [[maybe_unused]] const ssize_t told = ::write(STDERR_FILENO, text.data(), text.size());
    ::_exit(static_cast<int>(Exit::failure));
  });
  ::alarm(grace_seconds + static_cast<unsigned>(time.count()));
}

class Follower {
  // clang 14 finds a template's body only above the lambda that calls it.
  template <class Other>
  static Done obey(const Other& /*message*/) {
    throw net::WireError("it sent an answer in the place of an order");
  }

 public:
  Follower(Adapters& adapters, Channel& channel) : adapters_(adapters), channel_(channel) {
    for (size_t index = 0; index < adapters.size(); ++index) {
      if (DatagramPort* port = adapters.find(index)) ports_.push_back(port);
    }
  }

  void run(Message order) {
    for (;; order = next_order()) {
      end_unless_back_within({});
      if (const auto* bye = std::get_if<Bye>(&order)) {
        if (!bye->reason.empty()) throw Failure("{}", bye->reason);
        return;
      }
      if (!std::holds_alternative<Wait>(order))
        channel_.send(std::visit([&](const auto& each) -> Message { return obey(each); }, order));
    }
  }

 private:
  /// Others may still be sending meanwhile.
  Message next_order() {
    if (!is_listening_) return channel_.wait(longest_silence);
    const SteadyTime end = SteadyClock::now() + longest_silence;
    std::optional<Message> order;
    listen_until([&](SteadyTime now) { return (order = channel_.receive()) || now > end; });
    if (!order) throw Failure("no answer within {} s", longest_silence.count());
    return std::move(*order);
  }

  void listen_until(const std::function<bool(SteadyTime)>& is_over) {
    for (;; std::this_thread::sleep_for(tick)) {
      for (DatagramPort* port : ports_) port->poll();
      if (is_over(SteadyClock::now())) return;
    }
  }

  /// Only a leader that has ended, or has given this rank up, says anything else in the midst of a step.
  void require_leader() {
    while (const auto message = channel_.receive()) {
      const auto* bye = std::get_if<Bye>(&*message);
      if (!std::holds_alternative<Wait>(*message))
        throw Failure("{}", bye != nullptr ? bye->reason : "it spoke out of turn");
    }
  }

  Done obey(const Prepare& order) {
    orders_ = order.flows;
    std::vector<std::future<void>> jobs;
    for (size_t index = 0; index < adapters_.size(); ++index) {
      std::vector<FlowOrder> own = order.flows;
      std::erase_if(own, [&](const FlowOrder& flow) { return flow.adapter != index; });
      if (DatagramPort* port = adapters_.find(index))
        jobs.push_back(std::async(&DatagramPort::prepare, port, order.token, std::move(own)));
    }
    for (auto& job : jobs) job.get();
    is_listening_ = true;
    return {};
  }

  Sent obey(const Send& order) {
    constexpr std::chrono::seconds time_to_complete{1};
    const SteadyTime end = SteadyClock::now() + milliseconds(order.milliseconds);
    const SteadyTime latest_end = end + milliseconds(order.more_milliseconds);
    end_unless_back_within(latest_end - SteadyClock::now());
    SteadyTime next_look;
    listen_until([&](SteadyTime now) {
      if (now > next_look) {
        require_leader();
        next_look = now + heartbeat;
      }
      bool is_done = true;
      for (DatagramPort* port : ports_) {
        if (now >= latest_end || (now >= end && port->rounds() >= order.fewest_probes)) continue;
        port->send(now);
        is_done = false;
      }
      return is_done;
    });
    const SteadyTime stop = SteadyClock::now();
    listen_until([&](SteadyTime now) {
      return now > stop + time_to_complete || std::ranges::none_of(ports_, &DatagramPort::is_sending);
    });
    Sent sent;
    for (const FlowOrder& flow : orders_) sent.flows.push_back(adapters_.at(flow.adapter).sent_on(flow.id));
    return sent;
  }

  /// A probe is only lost once nothing has come for a while.
  Heard obey(const Collect& /*order*/) {
    constexpr milliseconds quiet{500};
    constexpr std::chrono::seconds longest_wait{5};
    const SteadyTime start = SteadyClock::now();
    listen_until([&](SteadyTime now) {
      const auto is_quiet = [&](const DatagramPort* port) {
        return now - std::max(start, port->last_arrival()) > quiet;
      };
      return now - start > longest_wait || std::ranges::all_of(ports_, is_quiet);
    });
    is_listening_ = false;
    Heard heard;
    for (size_t index = 0; index < adapters_.size(); ++index) {
      DatagramPort* port = adapters_.find(index);
      if (port != nullptr) port->poll();
      heard.adapters.push_back(port != nullptr ? port->heard() : HeardOnAdapter());
    }
    return heard;
  }

  Traced obey(const Trace& order) const { return trace_flows(adapters_, order.flows); }

  LoadEnds obey(const OpenLoad& order) { return loader_.emplace(adapters_, order.orders).ends(); }

  Done obey(const LoadEnds& partners) { return loader().connect(partners); }

  Written obey(const Write& order) {
    end_unless_back_within(milliseconds(order.milliseconds));
    return loader().run(milliseconds(order.milliseconds));
  }

  Errors obey(const ReadErrors& /*order*/) {
    loader_.reset();
    return adapters_.read_errors();
  }

  Loader& loader() {
    if (!loader_) throw net::WireError("no transfer is open");
    return *loader_;
  }

  Adapters& adapters_;
  Channel& channel_;
  std::vector<DatagramPort*> ports_;
  std::vector<FlowOrder> orders_;
  bool is_listening_ = false;
  std::optional<Loader> loader_;
};

}  // namespace

void follow_leader(const Launch& launch, const PortSelection& selection, const Key& key,
                   const std::function<net::Socket()>& connect) {
  constexpr int most_tries = 3;
  end_unless_back_within({});
  Adapters adapters(selection);
  Hello hello{launch.rank, launch.ranks, launch.name};
  adapters.describe(hello);
  // A leader that strangers crowd may drop a rank before it has heard it.
  for (int tries = 1;; ++tries) {
    ::alarm(0);
    Channel channel(connect(), SealedStream::End::rank, key);
    std::optional<Message> first;
    try {
      channel.send(hello);
      first = channel.wait(longest_silence);
      return Follower(adapters, channel).run(std::move(*first));
    } catch (const Failure& error) {
      if (first) throw Failure("the run with the leader has ended early: {}", error.what());
      if (tries == most_tries || dynamic_cast<const net::TimedOut*>(&error) != nullptr)
        throw Failure("the leader at {} did not take this rank: {}; do both have the same secret?",
                      to_string(channel.peer()), error.what());
    }
  }
}

net::Socket reach_leader(const Launch& launch, Seconds patience) {
  constexpr std::chrono::seconds time_to_connect{3};
  const SteadyTime end = SteadyClock::now() + steady_duration(patience);
  for (;; std::this_thread::sleep_for(milliseconds(200))) {
    std::string causes;
    for (const net::Endpoint& endpoint : launch.leader) {
      try {
        return net::dial(endpoint, time_to_connect);
      } catch (const Failure& error) {
        causes +=
            fmt::format("{}{}: {}", causes.empty() ? "" : "; or at ", to_string(endpoint), error.what());
      }
    }
    if (SteadyClock::now() > end) throw Failure("cannot reach the leader at {}", causes);
  }
}

}  // namespace rdmakit::probe
