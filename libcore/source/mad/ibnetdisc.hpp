#pragma once

#include "model/fabric/sweep.hpp"
#include "source/mad/engine.hpp"
#include "source/mad/local_port.hpp"

namespace rdmakit {

/// The library tells of lost SMPs only on stderr; here they become gaps. Throws Failure.
Sweep discover_with_libibnetdisc(const LocalPort& port, const MadOptions& options);

}  // namespace rdmakit
