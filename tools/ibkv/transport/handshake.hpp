#pragma once

#include <functional>
#include <memory>

#include "ibkv/net.hpp"
#include "ibkv/transport/channel.hpp"
#include "net/socket.hpp"
#include "verbs/route.hpp"

namespace rdmakit::kv {

/// What both commands are told about the way to their peer.
struct TransportOptions {
  Transport transport = Transport::rdma;
  RouteOptions route;
  std::chrono::milliseconds timeout{5000};
};

/// It uses the socket that it was set up on, which must outlive it.
struct Connection {
  std::unique_ptr<Channel> channel;
  std::optional<RdmaPath> path;
};

/// The client's side. `routes` are find_routes()'s, for RDMA. Throws Failure.
Connection greet_server(const Socket& socket, const TransportOptions& options,
                        const std::vector<Route>& routes, Window window, ServiceClass service);

/// Takes the bytes of buffers that a client needs, and throws Failure to turn it away.
using Admit = std::function<void(size_t)>;
/// The server's side. The channel waits with `patience` for requests. Throws Failure, after telling the
/// client the reason.
Connection greet_client(const Socket& socket, const TransportOptions& options, Patience patience,
                        const Admit& admit);
/// Never waits or throws.
void refuse_client(const Socket& socket, const std::string& reason) noexcept;
/// Tells the peer that this end is done, rather than dead. Never waits or throws.
void say_goodbye(const Socket& socket) noexcept;

/// Tells an RDMA client why it is being dropped. A path that fails may fail at the server first, and the
/// client would otherwise see only a closed connection. Never waits or throws.
void dismiss_client(const Socket& socket, const std::string& reason) noexcept;
/// The reason that follows a server's goodbye.
std::string read_dismissal(const Socket& socket, Patience patience);

}  // namespace rdmakit::kv
