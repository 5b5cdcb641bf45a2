#pragma once

#include <memory>

#include "model/fabric/sweep.hpp"
#include "store/history/database.hpp"

// The forwarding tables of the sweeps that read them. Successive sweeps with the same tables share a row.
namespace rdmakit {

/// Does nothing for a sweep without tables.
void insert_routes(const Database& history, int64_t id, const Sweep& sweep);
/// Null if that sweep has none.
std::shared_ptr<const ForwardingTables> select_routes(const Database& history, int64_t id,
                                                      const Topology& topology);

}  // namespace rdmakit
