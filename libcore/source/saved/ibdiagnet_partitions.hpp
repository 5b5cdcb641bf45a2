#pragma once

#include <string>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Gives the sweep's adapters the partitions that ibdiagnet's .pkey file lists. Throws UsageError with the
/// file, line and cause, and then leaves the sweep as it was.
void read_ibdiagnet_partitions(const std::string& path, Sweep& sweep);

}  // namespace rdmakit
