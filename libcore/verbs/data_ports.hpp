#pragma once

#include <string>

#include "model/host/host.hpp"
#include "verbs/route.hpp"

namespace rdmakit::net {

/// This host's devices and the roles of their ports, read once.
const HostSnapshot& local_ports();

/// Whether a port is left out because it carries no data. One that the options ask for is not: by its number,
/// or by a device that has no data port.
bool is_passed_over(const HostSnapshot& host, const RouteOptions& options, const std::string& device,
                    unsigned port);

}  // namespace rdmakit::net
