#pragma once

#include <unordered_map>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

/// Finds, in one fabric, the ports and nodes of another. Saved text may know an adapter only by its port
/// GUID, so that serves as a second key.
class PortLookup {
 public:
  explicit PortLookup(const Fabric& fabric);

  const FabricNode* find(const FabricNode& node) const;
  const FabricPort* find(const FabricPort& port) const;

 private:
  const Fabric& fabric_;
  std::unordered_map<Guid, const FabricNode*> by_port_guid_;
};

}  // namespace rdmakit
