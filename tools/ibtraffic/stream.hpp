#pragma once

#include "ibtraffic/scope.hpp"

namespace rdmakit::ibtraffic {

/// Publishes a report per interval until the count is reached or a signal asks to stop.
void stream(TrafficScope scope, const Settings& settings, Output& output);

}  // namespace rdmakit::ibtraffic
