#include "ibkv/bench/team.hpp"

#include <future>

#include "verbs/devices.hpp"

namespace rdmakit::kv {
namespace {

void merge_into(Leg& whole, const Leg& leg) {
  whole.tally += leg.tally;
  whole.start = std::min(whole.start, leg.start);
  whole.end = std::max(whole.end, leg.end);
  if (whole.failure.empty()) whole.failure = leg.failure;
}

}  // namespace

template <class Work>
auto Team::start_threads(const Work& work) {
  std::vector<std::future<decltype(work(0))>> threads;
  threads.reserve(clients_.size());
  try {
    for (size_t index = 0; index < clients_.size(); ++index) {
      threads.push_back(std::async(std::launch::async, [this, work, index] {
        pin_this_thread(cpus_, index);
        return work(index);
      }));
    }
  } catch (const std::system_error& error) {
    stop_ = true;
    throw Failure("cannot start thread {}: {}", threads.size() + 1, error.what());
  }
  return threads;
}

Team::Team(const ClientOptions& options, Window window, size_t threads, CpuList cpus)
    : cpus_(std::move(cpus)), clients_(threads) {
  std::vector<Route> routes;
  if (options.link.transport == Transport::rdma) routes = find_routes(options.link.route);
  // Each connects on its own CPU, so that its buffers are in that CPU's memory.
  const auto connect = [&](size_t index) {
    clients_[index] = std::make_unique<Client>(options, routes, window);
  };
  try {
    for (auto& thread : start_threads(connect)) thread.get();
  } catch (const Failure& error) {
    throw Failure("cannot connect to {}: {}", to_string(options.server), error.what());
  }
}

Leg Team::run(const Workload& workload, const Limit& limit, const Watch& watch) {
  const uint64_t earlier_ops = ops_completed();
  auto threads = start_threads([&](size_t index) {
    const Share share{index, clients_.size()};
    return clients_[index]->run({workload, share}, {share.of(limit.ops), limit.duration}, stop_);
  });
  Leg whole{.start = SteadyTime::max(), .end = SteadyTime::min()};
  // A thread that has done its share waits for the slowest, and the server must not take it for stalled.
  constexpr std::chrono::seconds keep_alive_interval(1);
  SteadyTime kept_alive = SteadyClock::now();
  const auto keep_idle_clients_alive = [&] {
    for (size_t index = 0; index < threads.size() && !stop_; ++index) {
      if (!threads[index].valid() || threads[index].wait_for(Seconds::zero()) == std::future_status::ready)
        clients_[index]->keep_alive(whole);
      if (!whole.failure.empty()) stop_ = true;
    }
    kept_alive = SteadyClock::now();
  };
  for (auto& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
      if (!watch(ops_completed() - earlier_ops)) stop_ = true;
      if (SteadyClock::now() - kept_alive >= keep_alive_interval) keep_idle_clients_alive();
    }
    merge_into(whole, thread.get());
  }
  return whole;
}

uint64_t Team::ops_completed() const {
  uint64_t total = 0;
  for (const auto& client : clients_) total += client->ops_completed();
  return total;
}

}  // namespace rdmakit::kv
