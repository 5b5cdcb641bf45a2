#include "ibkv/transport/handshake.hpp"

#include "ibkv/transport/rdma/rdma_channel.hpp"
#include "ibkv/transport/tcp_channel.hpp"
#include "ibkv/wire/message.hpp"
#include "verbs/devices.hpp"

namespace rdmakit::kv {
namespace {

Greeting read_greeting(const Socket& socket, Patience patience) {
  Deadline deadline(patience);
  std::vector<uint8_t> bytes(greeting_preamble_size);
  socket.read_all(bytes, deadline);
  bytes.resize(greeting_length(bytes));
  socket.read_all(MutableBytes(bytes).subspan(greeting_preamble_size), deadline);
  return decode_greeting(bytes);
}

void write_greeting(const Socket& socket, const Greeting& greeting, Patience patience) {
  Deadline deadline(patience);
  socket.write_all(encode_greeting(greeting), deadline);
}

/// Sends the client's greeting, and returns the server's if it agrees.
Greeting propose(const Socket& socket, const Greeting& proposal, Patience patience) {
  write_greeting(socket, proposal, patience);
  Greeting answer = read_greeting(socket, patience);
  if (!answer.refusal.empty()) throw Failure("the server refused: {}", answer.refusal);
  if (answer.transport != proposal.transport || answer.window != proposal.window)
    throw WireError("the server answered with other terms than were proposed");
  return answer;
}

Connection connect_to(const Greeting& peer, std::unique_ptr<RdmaChannel> channel, const Route& route) {
  channel->connect(peer.address, peer.service);
  RdmaPath path{route, std::min(peer.address.mtu, route.address.mtu), channel->largest_inline(),
                channel->on_huge_pages()};
  return {std::move(channel), std::move(path)};
}

/// Sets up what the client proposed, and puts the server's own address in its place.
Connection accept_terms(const Socket& socket, const TransportOptions& options, Patience patience,
                        const Admit& admit, Greeting& terms) {
  if (!terms.refusal.empty()) throw WireError("a client's greeting cannot be a refusal");
  if (terms.transport != options.transport) {
    throw Failure("the client has --transport {}, and the server --transport {}", to_string(terms.transport),
                  to_string(options.transport));
  }
  if (terms.transport == Transport::tcp) {
    admit(TcpChannel::memory_for(terms.window));
    return {std::make_unique<TcpChannel>(socket, terms.window, patience)};
  }
  admit(RdmaChannel::memory_for(terms.window));
  // Ports and addresses come and go while a server runs, so it looks afresh for each client.
  const Route route = choose_route(find_routes(options.route), socket.local_address(), terms.address);
  auto channel =
      std::make_unique<RdmaChannel>(socket, route, options.route.pkey_index, terms.window, patience);
  const RdmaAddress own = channel->address();
  Connection connection = connect_to(terms, std::move(channel), route);
  terms.address = own;
  return connection;
}

}  // namespace

Connection greet_server(const Socket& socket, const TransportOptions& options,
                        const std::vector<Route>& routes, Window window, ServiceClass service) {
  Greeting proposal{options.transport, window, service};
  if (options.transport == Transport::tcp) {
    propose(socket, proposal, options.timeout);
    return {std::make_unique<TcpChannel>(socket, window, options.timeout)};
  }
  const Route route = choose_route(routes, socket.local_address(), std::nullopt);
  auto channel =
      std::make_unique<RdmaChannel>(socket, route, options.route.pkey_index, window, options.timeout);
  proposal.address = channel->address();
  return connect_to(propose(socket, proposal, options.timeout), std::move(channel), route);
}

Connection greet_client(const Socket& socket, const TransportOptions& options, Patience patience,
                        const Admit& admit) {
  try {
    Greeting terms = read_greeting(socket, options.timeout);
    Connection connection = accept_terms(socket, options, patience, admit, terms);
    write_greeting(socket, terms, options.timeout);
    return connection;
  } catch (const Failure& error) {
    refuse_client(socket, error.what());
    throw;
  }
}

void refuse_client(const Socket& socket, const std::string& reason) noexcept {
  try {
    socket.write_some(encode_greeting({.refusal = reason}));
  } catch (const std::exception&) {
    // A client that has gone needs no reason.
  }
}

void say_goodbye(const Socket& socket) noexcept {
  try {
    std::array<uint8_t, frame_header_size> goodbye{};
    write_frame_header(goodbye, 0);
    socket.write_some(goodbye);
  } catch (const std::exception&) {
    // A peer that has gone needs no goodbye.
  }
}

void dismiss_client(const Socket& socket, const std::string& reason) noexcept {
  say_goodbye(socket);
  refuse_client(socket, reason);
}

std::string read_dismissal(const Socket& socket, Patience patience) {
  return read_greeting(socket, patience).refusal;
}

}  // namespace rdmakit::kv
