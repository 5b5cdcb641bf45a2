#pragma once

#include <functional>

#include "model/fabric/event.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// The far end that a port had when its link last went down.
using FormerPeer = std::function<std::optional<Place>(PortKey)>;

/// What happened between a state and the sweep that follows it. `managers_before` are those of the sweep
/// before, since a state keeps a master that has gone.
std::vector<Event> find_events(const Sweep& sweep, const Sweep& remembered,
                               const std::optional<SubnetManagers>& managers_before,
                               const FormerPeer& former_peer);

}  // namespace rdmakit
