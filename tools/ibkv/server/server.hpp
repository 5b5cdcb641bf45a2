#pragma once

#include "ibkv/server/session.hpp"

namespace rdmakit::kv {

/// Serves until SIGINT, SIGTERM or SIGHUP. Throws Error only if it cannot start.
void run_server(const ServerOptions& options, const Log& log);

}  // namespace rdmakit::kv
