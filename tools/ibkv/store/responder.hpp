#pragma once

#include "ibkv/store/store.hpp"

namespace rdmakit::kv {

/// The server's half of one connection: turns each request into its reply.
class Responder {
 public:
  explicit Responder(Store& store) : store_(store) {}

  /// Returns the reply's length. A request that fails its checksum changes nothing and gets a damage notice.
  /// Throws WireError if a request is intact but senseless.
  size_t answer(Bytes request, MutableBytes reply);
  /// The reply to a request that could not be read.
  size_t notify_damage(MutableBytes reply);

  uint64_t operations() const { return operations_; }
  uint64_t damaged_requests() const { return damaged_requests_; }

 private:
  void apply(MessageReader& request, MessageWriter& reply);

  Store& store_;
  uint32_t sequence_ = 0;
  uint64_t operations_ = 0;
  uint64_t damaged_requests_ = 0;
};

}  // namespace rdmakit::kv
