#pragma once

#include "base/input_file.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Reads what `ibnetdiscover --cache` wrote. Throws UsageError that names the file and the cause.
/// libibnetdisc's own loader writes out of bounds on a damaged file, and refuses one that lost a PortInfo.
Sweep parse_topology_cache(const InputFile& file);

}  // namespace rdmakit
