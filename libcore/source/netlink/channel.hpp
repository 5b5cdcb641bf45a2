#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "source/netlink/message.hpp"

namespace rdmakit {

class NetlinkError : public Failure {
 public:
  explicit NetlinkError(int number)
      : Failure("RDMA netlink failed: {}", errno_text(number)), number_(number) {}
  int number() const { return number_; }

 private:
  int number_;
};

/// Carries datagrams to the kernel and back. Both calls throw NetlinkError.
class NetlinkTransport {
 public:
  virtual ~NetlinkTransport() = default;
  virtual void send(std::string_view datagram) = 0;
  /// Returns the length of the datagram.
  virtual size_t receive(std::span<char> buffer) = 0;
};

/// A socket that stays in the network namespace that the calling thread is in now. Throws NetlinkError.
/// Opening one makes the kernel load ib_core, so look in sysfs first whether the host has RDMA at all.
std::unique_ptr<NetlinkTransport> open_rdma_socket();

struct NetlinkRequest {
  enum class Kind { single, dump };

  uint16_t command = 0;
  Kind kind = Kind::single;
  std::vector<std::pair<uint16_t, uint32_t>> attributes;
  std::vector<uint16_t> flags;  ///< One-byte attributes that are set to 1.
};

/// Requests to the kernel's RDMA device interface, and their answers.
class NetlinkChannel {
 public:
  using Handler = std::function<void(const NetlinkAttributes&)>;

  explicit NetlinkChannel(std::unique_ptr<NetlinkTransport> transport);

  /// Hands over each message of the answer. A dump that is interrupted is asked for again, after a call of
  /// `start_over`. Throws NetlinkError, with EAGAIN if no attempt gets through.
  void request(const NetlinkRequest& request, const Handler& handle, const std::function<void()>& start_over);

 private:
  void send(const NetlinkRequest& request);
  bool receive_answer(NetlinkRequest::Kind kind, const Handler& handle);

  std::unique_ptr<NetlinkTransport> transport_;
  std::vector<char> buffer_;
  uint32_t sequence_ = 0;
};

}  // namespace rdmakit
