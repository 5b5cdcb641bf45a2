#pragma once

#include "source/mad/relays.hpp"

namespace rdmakit {

/// Reads the blocks of the forwarding tables that the routes between the sweep's pairs pass, and no others.
/// It uses directed routes, which work whatever the tables say. It can also ask those switches whether they
/// route adaptively.
void read_tables(MadEngine& engine, Sweep& sweep, const RelayAgents& relays, bool asks_if_adaptive);

}  // namespace rdmakit
