#pragma once

#include "source/mad/hubs.hpp"

namespace rdmakit {

/// Reads the blocks of the forwarding tables that the routes between the sweep's pairs pass, and no others.
/// It uses directed routes, which work whatever the tables say.
void read_tables(MadEngine& engine, Sweep& sweep, const Hubs& hubs);

}  // namespace rdmakit
