#pragma once

#include <vector>

#include "base/clock.hpp"
#include "ibkv/result/tally.hpp"
#include "ibkv/workload/workload.hpp"

namespace rdmakit::kv {

/// The client's half of one connection: writes requests, remembers them, and verifies their replies.
/// Replies come in the order of their requests.
class Requester {
 public:
  Requester(size_t depth, size_t batch);

  size_t in_flight() const { return written_ - answered_; }
  bool has_room() const { return in_flight() < requests_.size(); }

  /// Writes a request of `count` operations, and returns its length.
  size_t write_request(MutableBytes buffer, OperationStream& stream, size_t count);
  /// Starts the round trip of the requests written since the last call.
  void mark_sent(SteadyTime now);
  /// Settles the oldest request. Throws WireError if none is waiting.
  void check_reply(Bytes reply, SteadyTime now, Tally& tally);
  /// Settles the oldest request as corrupt, because its reply cannot even be delimited.
  void lose_reply(std::string_view evidence, Tally& tally);

 private:
  struct Request {
    std::vector<Operation> operations;
    uint32_t sequence = 0;
    size_t length = 0;
    SteadyTime sent;
  };

  const Request& settle_oldest(Tally& tally);
  static void verify(const Request& request, Bytes reply, Tally& tally);

  std::vector<Request> requests_;
  uint64_t written_ = 0;
  uint64_t sent_ = 0;
  uint64_t answered_ = 0;
};

}  // namespace rdmakit::kv
