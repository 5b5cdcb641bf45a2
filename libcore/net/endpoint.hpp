#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rdmakit::net {

struct Endpoint {
  std::string host;  ///< A name or a numeric address.
  uint16_t port = 0;
};

/// Reads HOST, HOST:PORT, an IPv6 address or [ADDRESS]:PORT. Throws UsageError.
Endpoint parse_endpoint(std::string_view text, uint16_t usual_port);
std::string to_string(const Endpoint& endpoint);

}  // namespace rdmakit::net
