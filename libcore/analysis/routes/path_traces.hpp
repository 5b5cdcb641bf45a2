#pragma once

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// The static route from one endpoint to another.
struct TracedPath {
  const Endpoint* from = nullptr;
  const Endpoint* to = nullptr;
  Trace trace;
  uint64_t alternatives = 0;  ///< How many shortest paths there are.
};

/// For each of the sweep's pairs, the way there and then the way back. The sweep must have tables.
std::vector<TracedPath> trace_paths(const Sweep& sweep);

}  // namespace rdmakit
