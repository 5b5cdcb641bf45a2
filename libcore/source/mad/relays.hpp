#pragma once

#include <map>

#include "source/mad/engine.hpp"

namespace rdmakit {

/// The nodes that SMPs can pass through, and the agents by which directed routes reach them.
using RelayAgents = std::map<NodeRef, MadEngine::Agent*>;

/// For cabling that was not discovered here. It sends nothing, and is empty if this host's port is not in it.
RelayAgents relay_agents_of(MadEngine& engine, const Topology& topology);

/// The directed route to a switch by any of its ports, or to a port of an adapter.
std::optional<Destination> directed_way_to(PortRef port, const RelayAgents& relays, const MadEngine& engine);

/// Reaches the subnet agents of known ports by their LIDs. Where there are planes, that is not reliable, and
/// it takes directed routes.
class SubnetAgents {
 public:
  SubnetAgents(MadEngine& engine, const Topology& topology);

  MadEngine& engine() const { return engine_; }
  /// A new one each time. The port must have a LID.
  MadEngine::Agent& of(PortRef port);

 private:
  MadEngine& engine_;
  RelayAgents relays_;
};

}  // namespace rdmakit
