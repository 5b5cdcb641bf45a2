#pragma once

#include <atomic>

#include "ibkv/bench/requester.hpp"
#include "ibkv/transport/handshake.hpp"

namespace rdmakit::kv {

struct ClientOptions {
  TransportOptions link;
  Endpoint server;
  ServiceClass service;
  uint32_t depth = 16;
  uint32_t batch = 8;
};

/// When to send no more. What is in flight by then is still awaited.
struct Limit {
  uint64_t ops = ~uint64_t{0};
  std::optional<Seconds> duration;
};

/// One thread's part of a pass.
struct Leg {
  Tally tally;
  SteadyTime start;
  SteadyTime end;       ///< When the last reply came.
  std::string failure;  ///< What ended the connection, if anything did.
};

/// One connection to the server, for one thread at a time.
class Client {
 public:
  /// Connects, or throws Failure.
  Client(const ClientOptions& options, const std::vector<Route>& routes, Window window);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  const std::optional<RdmaPath>& path() const { return connection_.path; }
  /// Keeps the window full until the limit, or until `stop`, which it sets itself if the connection fails.
  Leg run(OperationStream stream, const Limit& limit, std::atomic<bool>& stop);
  /// Exchanges an empty request, between runs. Only a failure or damage is added to `leg`.
  void keep_alive(Leg& leg);
  /// Since it connected. Any thread may ask.
  uint64_t ops_completed() const { return ops_completed_.load(std::memory_order_relaxed); }

 private:
  void exchange(OperationStream& stream, const Limit& limit, const std::atomic<bool>& stop, Leg& leg);
  void collect_replies(Leg& leg);

  size_t batch_;
  Patience patience_;
  Socket socket_;
  Connection connection_;
  Requester requester_;
  std::atomic<uint64_t> ops_completed_ = 0;
  bool failed_ = false;
};

}  // namespace rdmakit::kv
