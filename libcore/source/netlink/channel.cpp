#include "source/netlink/channel.hpp"

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

namespace rdmakit {
namespace {

/// The kernel fills no datagram of a dump beyond this.
constexpr size_t datagram_limit = 32 * 1024;
constexpr int dump_attempts = 5;

class KernelSocket : public NetlinkTransport {
 public:
  explicit KernelSocket(int bus) : socket_(mnl_socket_open2(bus, SOCK_CLOEXEC), mnl_socket_close) {
    if (!socket_ || mnl_socket_bind(socket_.get(), 0, MNL_SOCKET_AUTOPID) < 0) throw NetlinkError(errno);
    // The kernel answers within our own calls, so waiting could only mean that it never will.
    const timeval patience{5, 0};
    ::setsockopt(mnl_socket_get_fd(socket_.get()), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }

  void send(std::string_view datagram) override {
    if (TEMP_FAILURE_RETRY(mnl_socket_sendto(socket_.get(), datagram.data(), datagram.size())) < 0) {
      throw NetlinkError(errno);
    }
  }

  size_t receive(std::span<char> buffer) override {
    const ssize_t length =
        TEMP_FAILURE_RETRY(mnl_socket_recvfrom(socket_.get(), buffer.data(), buffer.size()));
    if (length < 0) throw NetlinkError(errno == EAGAIN ? ETIMEDOUT : errno);
    return static_cast<size_t>(length);
  }

 private:
  std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket_;
};

std::string_view message_payload(const nlmsghdr& message) {
  return {static_cast<const char*>(mnl_nlmsg_get_payload(&message)), mnl_nlmsg_get_payload_len(&message)};
}

/// Both an error and the end of a dump start with a status: a dump that fails half way says so only there.
void check_status(const nlmsghdr& message) {
  const std::string_view payload = message_payload(message);
  int status = 0;
  std::memcpy(&status, payload.data(), std::min(payload.size(), sizeof status));
  if (status < 0) throw NetlinkError(status == INT_MIN ? EBADMSG : -status);
}

}  // namespace

std::unique_ptr<NetlinkTransport> open_netlink_socket(int bus) {
  return std::make_unique<KernelSocket>(bus);
}

std::unique_ptr<NetlinkTransport> open_rdma_socket() {
  return open_netlink_socket(NETLINK_RDMA);
}

NetlinkChannel::NetlinkChannel(std::unique_ptr<NetlinkTransport> transport)
    : transport_(std::move(transport)), buffer_(datagram_limit) {}

void NetlinkChannel::request(const NetlinkRequest& request, const Handler& handle,
                             const std::function<void()>& start_over) {
  for (int attempt = 0; attempt < dump_attempts; ++attempt) {
    send(request);
    if (receive_answer(request.kind, handle)) return;
    start_over();
  }
  throw NetlinkError(EAGAIN);
}

void NetlinkChannel::ask(uint16_t type, std::span<const std::byte> header,
                         const std::function<void(nlmsghdr*)>& fill, const Handler& handle) {
  nlmsghdr* message = start_message(type);
  std::memcpy(mnl_nlmsg_put_extra_header(message, header.size()), header.data(), header.size());
  fill(message);
  transport_->send({buffer_.data(), message->nlmsg_len});
  receive_answer(NetlinkRequest::Kind::single, handle, header.size());
}

nlmsghdr* NetlinkChannel::start_message(uint16_t type) {
  nlmsghdr* message = mnl_nlmsg_put_header(buffer_.data());
  message->nlmsg_type = type;
  message->nlmsg_flags = NLM_F_REQUEST;
  message->nlmsg_seq = ++sequence_;
  return message;
}

void NetlinkChannel::send(const NetlinkRequest& request) {
  nlmsghdr* message = start_message(static_cast<uint16_t>(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, request.command)));
  if (request.kind == NetlinkRequest::Kind::dump) message->nlmsg_flags |= NLM_F_DUMP;
  for (const auto& [type, value] : request.attributes) mnl_attr_put_u32(message, type, value);
  for (const uint16_t type : request.flags) mnl_attr_put_u8(message, type, 1);
  transport_->send({buffer_.data(), message->nlmsg_len});
}

/// False if the dump was interrupted. It is still read to its end, since a socket runs one dump at a time.
bool NetlinkChannel::receive_answer(NetlinkRequest::Kind kind, const Handler& handle, size_t header_size) {
  bool consistent = true;
  for (;;) {
    int left = static_cast<int>(transport_->receive(buffer_));
    const auto* message = reinterpret_cast<const nlmsghdr*>(buffer_.data());
    for (; left > 0; message = mnl_nlmsg_next(message, &left)) {
      if (!mnl_nlmsg_ok(message, left) || message->nlmsg_len > datagram_limit) throw NetlinkError(EBADMSG);
      if (message->nlmsg_seq != sequence_ || message->nlmsg_type == NLMSG_NOOP) continue;
      if ((message->nlmsg_flags & NLM_F_DUMP_INTR) != 0) consistent = false;
      if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE) {
        check_status(*message);
        return consistent;
      }
      if (message_payload(*message).size() < header_size) throw NetlinkError(EBADMSG);
      handle(NetlinkAttributes(message_payload(*message).substr(header_size)));
      if (kind == NetlinkRequest::Kind::single) return true;
    }
  }
}

}  // namespace rdmakit
