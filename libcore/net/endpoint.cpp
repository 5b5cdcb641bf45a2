#include "net/endpoint.hpp"

#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit::net {

Endpoint parse_endpoint(std::string_view text, uint16_t usual_port) {
  std::string_view host = trim(text);
  std::optional<uint16_t> port = usual_port;
  const size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && (colon == host.find(':') || host[colon - 1] == ']')) {
    port = parse_integer<uint16_t>(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  // The resolver would take a lone port number for an address, and nothing for every address.
  if (!port || host.empty() || parse_integer(host)) {
    throw UsageError("{} is not ADDRESS:PORT, such as node1:{} or [::1]:{}", excerpt(text), usual_port,
                     usual_port);
  }
  return {std::string(host), *port};
}

std::string to_string(const Endpoint& endpoint) {
  if (endpoint.host.find(':') != std::string::npos)
    return fmt::format("[{}]:{}", endpoint.host, endpoint.port);
  return fmt::format("{}:{}", endpoint.host, endpoint.port);
}

}  // namespace rdmakit::net
