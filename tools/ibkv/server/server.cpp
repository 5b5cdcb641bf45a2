#include "ibkv/server/server.hpp"

#include <algorithm>
#include <list>

#include "base/stop_signals.hpp"
#include "net/mapping.hpp"
#include "verbs/devices.hpp"

namespace rdmakit::kv {
namespace {

/// In the order of their seats.
using Sessions = std::list<Session>;

/// Gives the client the lowest free seat, so that pinned threads stay spread over their CPUs.
void seat_client(Service& service, Sessions& sessions, Socket socket) {
  if (sessions.size() >= service.options.most_connections) {
    const std::string reason = fmt::format("the server is at its --max-connections of {}", sessions.size());
    refuse_client(socket, reason);
    service.log(fmt::format("refused {}: {}", to_string(socket.peer()), reason));
    return;
  }
  size_t seat = 0;
  auto next = sessions.begin();
  for (; next != sessions.end() && next->seat() == seat; ++next) ++seat;
  sessions.emplace(next, service, std::move(socket), seat);
}

void accept_clients(const Listener& listener, Service& service, StopSignals& stop) {
  constexpr std::chrono::milliseconds tidy_interval(1000);
  Sessions sessions;
  while (!stop.requested()) {
    std::array<pollfd, 2> watched{{{listener.fd(), POLLIN, 0}, {stop.fd(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), sessions.empty() ? -1 : static_cast<int>(tidy_interval.count()));
    sessions.remove_if([](const Session& session) { return session.finished(); });
    try {
      if (auto socket = listener.accept()) seat_client(service, sessions, std::move(*socket));
    } catch (const std::exception& error) {
      // Out of descriptors, threads or memory: sessions that end will free some.
      service.log(error.what());
      stop.sleep_until(SteadyClock::now() + tidy_interval);
    }
  }
}

}  // namespace

void run_server(const ServerOptions& options, const Log& log) {
  require_usable(options.cpus);
  if (options.link.transport == Transport::rdma) find_routes(options.link.route);
  const Mapping memory(options.memory, Mapping::Pages::on_demand);
  const auto store = std::make_unique<Store>(memory.bytes());
  Service service{options, *store, log};

  StopSignals stop;
  const Listener listener(options.listen);
  log(fmt::format("listening on {} for {} clients", to_string(listener.address()),
                  to_string(options.link.transport)));
  accept_clients(listener, service, stop);
}

}  // namespace rdmakit::kv
