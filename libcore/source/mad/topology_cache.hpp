#pragma once

#include "snapshot/fabric/fabric.hpp"
#include "source/file/input_file.hpp"

namespace rdmakit {

constexpr size_t topology_cache_limit = 48 * mebibyte;

/// Reads what `ibnetdiscover --cache` wrote. Throws UsageError that names the file and the cause.
/// libibnetdisc's own loader writes out of bounds on a damaged file, and refuses one that lost a PortInfo.
Fabric parse_topology_cache(const InputFile& file);

}  // namespace rdmakit
