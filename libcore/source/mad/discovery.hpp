#pragma once

#include <functional>

#include "model/fabric/addresses.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/mad/counter_reader.hpp"
#include "source/mad/relays.hpp"
#include "source/mad/sweep_memory.hpp"

namespace rdmakit {

/// Gets each group of ports as soon as its LID is known. What it asks for runs alongside the discovery. If it
/// reads their counters, it tells the listener of each port whose error counters have come.
using OnAddressed = std::function<void(PortGroup, const PortListener&)>;

/// Walks the subnet by directed routes, which need no subnet manager, and adds what it finds to `builder`.
/// With a memory, it does not ask about cables whose counters show that they have stayed up. Throws Failure
/// if not even this host's own port answers.
RelayAgents discover(MadEngine& engine, SweepBuilder& builder, const OnAddressed& on_addressed,
                     SweepMemory* memory = nullptr);

}  // namespace rdmakit
