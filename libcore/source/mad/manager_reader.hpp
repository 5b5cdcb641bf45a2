#pragma once

#include "source/mad/relays.hpp"

namespace rdmakit {

/// Asks each subnet manager that a port announces, or that ports name as their master, for its state. It
/// sends only Get. Masters come first. Nothing if the deadline passed meanwhile.
std::optional<SubnetManagers> read_managers(MadEngine& engine, const Sweep& sweep, const RelayAgents& relays);
/// A manager that is computing routes may take seconds to answer. If any was silent, this asks again and
/// waits.
void ask_silent_managers_again(MadEngine& engine, Sweep& sweep, const RelayAgents& relays);

}  // namespace rdmakit
