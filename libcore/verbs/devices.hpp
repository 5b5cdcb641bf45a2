#pragma once

#include "verbs/route.hpp"
#include "verbs/verbs.hpp"

namespace rdmakit::net {

/// The routes that the options allow, in natural order. If there are none, throws Failure that says why.
std::vector<Route> find_routes(const RouteOptions& options);
/// Throws Failure.
Verbs<ibv_context> open_device(const std::string& name);

}  // namespace rdmakit::net
