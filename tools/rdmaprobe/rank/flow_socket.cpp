#include "rdmaprobe/rank/flow_socket.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

#include "net/socket.hpp"

namespace rdmakit::probe {
namespace {

constexpr uint16_t roce_port = 4791;

sockaddr_in ipv4_of(const net::Gid& gid, uint16_t port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  std::memcpy(&address.sin_addr, &gid[gid.size() - sizeof address.sin_addr], sizeof address.sin_addr);
  return address;
}

}  // namespace

Fd open_flow_socket(const PortSettings& port, uint16_t source_port, const net::Gid& peer) {
  Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  net::set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  net::set_option(socket.get(), IPPROTO_IP, IP_TOS, port.service.traffic_class);
  // Before Linux 5.7 this takes a privilege, and then the source address must do.
  ::setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, port.netdev.data(),
               static_cast<socklen_t>(port.netdev.size()));
  const sockaddr_in from = ipv4_of(port.route.address.gid, source_port);
  const sockaddr_in to = ipv4_of(peer, roce_port);
  const bool is_ready = net::is_ipv4(peer) &&
                        ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&from), sizeof from) == 0 &&
                        ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0;
  return is_ready ? std::move(socket) : Fd();
}

bool is_held_back(const PortSettings& port, const net::Gid& peer, unsigned size) {
  if (port.driver != "rxe") return false;
  const Fd socket = open_flow_socket(port, 0, peer);
  unsigned mtu = 0;
  socklen_t length = sizeof mtu;
  return ::getsockopt(socket.get(), IPPROTO_IP, IP_MTU, &mtu, &length) == 0 &&
         mtu < ip_and_udp_headers + roce_headers + size;
}

}  // namespace rdmakit::probe
