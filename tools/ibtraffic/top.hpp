#pragma once

#include "ibtraffic/scope.hpp"

namespace rdmakit::ibtraffic {

/// Runs the full-screen view until a key or a signal ends it.
void top(Settings& settings, const Output& output);

}  // namespace rdmakit::ibtraffic
