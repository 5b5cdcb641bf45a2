#pragma once

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// What an earlier sweep can tell a discovery. In each of ten turns it holds back another tenth of the nodes
/// and cables, so that what no counter reveals is seen within ten sweeps.
class SweepMemory {
 public:
  SweepMemory(const Sweep& earlier, uint64_t turn) : earlier_(earlier), turn_(turn) {}

  bool is_due(Guid guid, PortNumber port = 0) const;
  /// None if the node must be asked.
  NodeRef recall(Guid guid) const;
  /// The port as it was, if it had an active cable that need not be looked at in this turn.
  PortRef recall_cable(PortRef port) const;
  /// Whether these counters prove that the port's link has not gone down or retrained since.
  bool has_stayed_up(PortRef before, const PortSample& now) const;
  /// Whether its counters have started again, or counted a link-down.
  bool may_have_restarted(PortRef before, const PortSample& now) const;

  /// Something that was taken from it has turned out to be false, so the discovery must be repeated without
  /// it.
  bool is_disproved = false;

 private:
  const Sweep& earlier_;
  uint64_t turn_;
};

}  // namespace rdmakit
