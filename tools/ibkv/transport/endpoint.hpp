#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rdmakit::kv {

constexpr uint16_t default_tcp_port = 18520;

struct Endpoint {
  std::string host;  ///< A name or a numeric address.
  uint16_t port = default_tcp_port;
};

/// Reads HOST, HOST:PORT, an IPv6 address or [ADDRESS]:PORT. Throws UsageError.
Endpoint parse_endpoint(std::string_view text);
std::string to_string(const Endpoint& endpoint);

}  // namespace rdmakit::kv
