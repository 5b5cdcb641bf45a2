#pragma once

#include <functional>
#include <memory>

#include "ibkv/bench/client.hpp"
#include "ibkv/system/cpus.hpp"

namespace rdmakit::kv {

/// The clients of one run, each driven by a thread of its own.
class Team {
 public:
  /// Called now and then with the operations that the pass has completed. Returns false to end it early.
  using Watch = std::function<bool(uint64_t)>;

  /// Connects every client, or throws Failure.
  Team(const ClientOptions& options, Window window, size_t threads, CpuList cpus);

  const std::optional<RdmaPath>& path() const { return clients_.front()->path(); }
  /// The threads' legs as one. They share `limit.ops`.
  Leg run(const Workload& workload, const Limit& limit, const Watch& watch);

 private:
  /// Starts `work(index)` on a pinned thread for each client.
  template <class Work>
  auto start_threads(const Work& work);
  uint64_t ops_completed() const;

  CpuList cpus_;
  std::vector<std::unique_ptr<Client>> clients_;
  std::atomic<bool> stop_ = false;
};

}  // namespace rdmakit::kv
