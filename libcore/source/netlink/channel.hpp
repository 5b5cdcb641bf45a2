#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "source/netlink/message.hpp"

struct nlmsghdr;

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
std::unique_ptr<NetlinkTransport> open_netlink_socket(int bus);
/// Opening this one makes the kernel load ib_core, so look in sysfs first whether the host has RDMA at all.
std::unique_ptr<NetlinkTransport> open_rdma_socket();

struct NetlinkRequest {
  enum class Kind { single, dump };

  uint16_t command = 0;
  Kind kind = Kind::single;
  std::vector<std::pair<uint16_t, uint32_t>> attributes;
  std::vector<uint16_t> flags;  ///< One-byte attributes that are set to 1.
};

/// Requests to the kernel, and their answers.
class NetlinkChannel {
 public:
  using Handler = std::function<void(const NetlinkAttributes&)>;

  explicit NetlinkChannel(std::unique_ptr<NetlinkTransport> transport);

  /// Asks the RDMA device interface, and hands over each message of the answer. A dump that is interrupted is
  /// asked for again, after a call of `start_over`. Throws NetlinkError, with EAGAIN if no attempt gets
  /// through.
  void request(const NetlinkRequest& request, const Handler& handle, const std::function<void()>& start_over);

  /// A request of any other family that has one answer. Both start with `header`, a structure of the
  /// family's, and `fill` adds the attributes. Throws NetlinkError.
  void ask(uint16_t type, std::span<const std::byte> header, const std::function<void(nlmsghdr*)>& fill,
           const Handler& handle);

 private:
  nlmsghdr* start_message(uint16_t type);
  void send(const NetlinkRequest& request);
  bool receive_answer(NetlinkRequest::Kind kind, const Handler& handle, size_t header_size = 0);

  std::unique_ptr<NetlinkTransport> transport_;
  std::vector<char> buffer_;
  uint32_t sequence_ = 0;
};

}  // namespace rdmakit
