#include <csignal>

#include "ibkv/cli/commands.hpp"
#include "ibkv/cli/shared_options.hpp"
#include "ibkv/server/server.hpp"

namespace rdmakit::kv {
namespace {

Option memory_option(std::string name, std::string help, uint64_t& target) {
  return {std::move(name), "SIZE", std::move(help), [&target](const std::string& text) {
            target = size_between(text, Store::least_memory, uint64_t{64} << 40);
          }};
}

Options serve_options(ServerOptions& server) {
  constexpr double one_day = 86400;
  return Options{
             {"--listen", "ADDRESS:PORT",
              fmt::format("Where clients connect; anyone who can reach it is served (default {})",
                          to_string(server.listen)),
              [&server](const std::string& text) { server.listen = parse_endpoint(text, default_tcp_port); }},
             memory_option("--memory", "The size of the store, including its index (default 1G)",
                           server.memory),
             memory_option("--buffer-memory",
                           "The limit for the message buffers of all connections together (default 4G)",
                           server.buffer_memory),
             integer_option("--max-connections", "N",
                            "The limit for connections; each client thread has one (default 256)",
                            server.most_connections, 1, 65536),
             seconds_option("--idle-timeout",
                            "Drop a client that sends no request for this long; 0 never does (default 5m)",
                            server.idle_timeout, 0, one_day),
         } +
         shared_options(server.link, server.cpus);
}

}  // namespace

Command serve_command() {
  const auto server = std::make_shared<ServerOptions>();
  return {.name = "serve",
          .summary = "Run the server, which keeps the keys in memory and has no authentication",
          .options = serve_options(*server),
          .run = [server](Output& output) {
            std::signal(SIGPIPE, SIG_IGN);  // A log reader that goes away must not take the server along.
            run_server(*server, output.warner());
          }};
}

}  // namespace rdmakit::kv
