#include "net/socket.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

#include "base/text.hpp"

namespace rdmakit::net {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

SocketAddress own_address(int fd) {
  SocketAddress address;
  getsockname(fd, address.get(), &address.length);
  return address;
}

Endpoint endpoint_of(SocketAddress address) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address.get(), address.length, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), parse_integer<uint16_t>(port.data()).value_or(0)};
}

/// A socket for the first of the endpoint's addresses on which `set_up` returns 0 rather than an errno.
template <class SetUp>
Fd open_socket(const Endpoint& endpoint, const SetUp& set_up) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first))
    throw Failure("{}", error == EAI_SYSTEM ? errno_text(errno) : gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

  int error = 0;
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    Fd fd(socket(address->ai_family, SOCK_STREAM | socket_flags, 0));
    error = fd ? set_up(fd.get(), *address) : errno;
    if (error == 0) return fd;
  }
  throw Failure("{}", errno_text(error));
}

size_t bytes_moved(ssize_t result) {
  if (result > 0) return static_cast<size_t>(result);
  if (result == 0 || errno == ECONNRESET || errno == EPIPE) throw Failure("the connection was closed");
  if (errno == EAGAIN || errno == EINTR) return 0;
  throw Failure("the TCP connection failed: {}", errno_text(errno));
}

}  // namespace

bool set_option(int fd, int level, int name, int value) {
  return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

Socket::Socket(Fd fd, Endpoint peer) : fd_(std::move(fd)), peer_(std::move(peer)) {
  set_option(fd_.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  // A host that loses power sends no goodbye of any kind. These notice within about a minute.
  set_option(fd_.get(), SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(fd_.get(), IPPROTO_TCP, TCP_KEEPIDLE, 20);
  set_option(fd_.get(), IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(fd_.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
}

Gid Socket::local_address() const {
  SocketAddress address = own_address(fd());
  Gid gid{};
  if (address.storage.ss_family == AF_INET6) {
    std::memcpy(gid.data(), &reinterpret_cast<sockaddr_in6*>(address.get())->sin6_addr, sizeof(in6_addr));
  } else {
    gid[10] = gid[11] = 0xff;
    std::memcpy(&gid[12], &reinterpret_cast<sockaddr_in*>(address.get())->sin_addr, sizeof(in_addr));
  }
  return gid;
}

size_t Socket::read_some(MutableBytes room) const {
  return bytes_moved(recv(fd(), room.data(), room.size(), 0));
}

size_t Socket::write_some(Bytes bytes) const {
  return bytes_moved(send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

void Socket::read_all(MutableBytes room, Deadline& deadline) const {
  while (!room.empty()) {
    deadline.wait(fd(), POLLIN);
    room = room.subspan(read_some(room));
  }
}

void Socket::write_all(Bytes bytes, Deadline& deadline) const {
  while (!bytes.empty()) {
    deadline.wait(fd(), POLLOUT);
    bytes = bytes.subspan(write_some(bytes));
  }
}

void Socket::stop_reading() const noexcept {
  shutdown(fd(), SHUT_RD);
}

void Socket::hang_up() const noexcept {
  shutdown(fd(), SHUT_RDWR);
}

Socket dial(const Endpoint& endpoint, Patience patience) {
  Deadline deadline(patience);
  const auto connect_to = [&](int fd, const addrinfo& address) {
    if (connect(fd, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) return errno;
    deadline.wait(fd, POLLOUT);
    int error = 0;
    socklen_t length = sizeof error;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) == 0 ? error : errno;
  };
  return {open_socket(endpoint, connect_to), endpoint};
}

Listener::Listener(const Endpoint& endpoint) {
  try {
    fd_ = open_socket(endpoint, [](int fd, const addrinfo& address) {
      set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
      return bind(fd, address.ai_addr, address.ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 ? 0 : errno;
    });
  } catch (const Failure& error) {
    throw Failure("cannot listen on {}: {}", to_string(endpoint), error.what());
  }
}

Endpoint Listener::address() const {
  return endpoint_of(own_address(fd()));
}

std::optional<Socket> Listener::accept() const {
  SocketAddress peer;
  Fd client(accept4(fd(), peer.get(), &peer.length, socket_flags));
  if (client) return Socket(std::move(client), endpoint_of(peer));
  if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return std::nullopt;
  throw Failure("cannot accept a client: {}", errno_text(errno));
}

}  // namespace rdmakit::net
