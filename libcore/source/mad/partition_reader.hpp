#pragma once

#include "source/mad/relays.hpp"

namespace rdmakit {

/// Reads the P_Key tables of a few adapters, which change from turn to turn. If those show any partition, it
/// reads all adapters' tables, and those of the selected ones' switch ports.
void read_partitions(MadEngine& engine, Sweep& sweep, const RelayAgents& relays, uint64_t turn);

}  // namespace rdmakit
