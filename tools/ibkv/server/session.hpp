#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "ibkv/store/responder.hpp"
#include "ibkv/system/cpus.hpp"
#include "ibkv/transport/handshake.hpp"

namespace rdmakit::kv {

struct ServerOptions {
  TransportOptions link;
  Endpoint listen{"127.0.0.1", default_tcp_port};
  uint64_t memory = uint64_t{1} << 30;
  uint64_t buffer_memory = uint64_t{4} << 30;
  uint32_t most_connections = 256;
  Seconds idle_timeout{300};  ///< 0 for none.
  CpuList cpus;
};

/// Takes one line. Any thread may call it.
using Log = std::function<void(const std::string&)>;

/// What all sessions share.
struct Service {
  const ServerOptions& options;
  Store& store;
  Log log;
  std::atomic<uint64_t> buffer_bytes = 0;
};

/// One connection, served by a thread of its own. Whatever goes wrong in it ends nothing else.
class Session {
 public:
  /// `seat` picks its CPU.
  Session(Service& service, Socket socket, size_t seat);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  size_t seat() const { return seat_; }
  bool finished() const { return finished_; }

 private:
  void run() noexcept;
  std::string converse();
  void reserve_buffers(size_t bytes);
  void serve(Channel& channel);
  std::span<const Bytes> next_requests(Channel& channel);

  Service& service_;
  Socket socket_;
  size_t seat_;
  Responder responder_;
  uint64_t buffer_bytes_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> finished_ = false;
  std::thread thread_;
};

}  // namespace rdmakit::kv
