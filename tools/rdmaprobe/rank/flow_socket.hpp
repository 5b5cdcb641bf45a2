#pragma once

#include <cstdint>

#include "base/fd.hpp"
#include "rdmaprobe/rank/port_settings.hpp"

namespace rdmakit::probe {

/// What IPv4, UDP and RoCE add to a datagram's data.
constexpr unsigned ip_and_udp_headers = 20 + 8;
constexpr unsigned roce_headers = 12 + 8 + 4;

/// A UDP socket whose packets have the addresses, ports and class of a RoCE flow over IPv4, and so take its
/// path. It is not open if that fails.
Fd open_flow_socket(const PortSettings& port, uint16_t source_port, const net::Gid& peer);

/// Whether the driver goes through the kernel's routes, and those have been told that no datagram of this
/// size gets to the peer.
bool is_held_back(const PortSettings& port, const net::Gid& peer, unsigned size);

}  // namespace rdmakit::probe
