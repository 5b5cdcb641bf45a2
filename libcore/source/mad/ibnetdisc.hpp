#pragma once

#include "model/fabric/fabric.hpp"
#include "source/mad/engine.hpp"
#include "source/mad/umad_port.hpp"

namespace rdmakit {

/// The library tells of lost SMPs only on stderr; here they become gaps. Throws Failure.
Fabric discover_with_libibnetdisc(const LocalPort& port, const MadOptions& options);

}  // namespace rdmakit
