#pragma once

#include "base/sink.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// topology.conf, for Slurm's plugin topology/tree.
void write_slurm_topology(Sink& sink, const Sweep& sweep);

}  // namespace rdmakit
