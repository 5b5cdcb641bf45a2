#pragma once

#include <array>
#include <memory>
#include <vector>

#include "model/fabric/links.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/planes.hpp"
#include "model/fabric/sweep.hpp"

// A sweep is read and stored plane by plane. People, plans and rules know only switches and cables.

namespace rdmakit {

/// Bit n stands for plane n + 1.
using PlaneSet = uint8_t;

/// What one end of a cable was folded from.
struct PlanePorts {
  std::array<PortRef, most_planes> by_plane;  ///< As they were read. A port without planes is the first.
  unsigned due = 0;                           ///< How many planes it should have, or 0 if it has none.
  /// By counter: where it rose. Empty if that does not tell the planes apart.
  std::array<PlaneSet, port_counter_count> risen{};
  PlaneSet worst_signal = 0;  ///< The plane whose bit errors stand for the cable.
  PlaneSet darkest = 0;       ///< Likewise for the module.
};

/// A sweep in which the chips of a switch are one node, and the planes of a cable one link with their lanes
/// added up. It has nothing of the inside of such a switch, and no routes. A switch has the GUID of its first
/// chip, and is found by that of any.
struct FoldedSweep {
  /// It refers to `as_read`. Each error counter is that of the plane on which it is highest.
  explicit FoldedSweep(const Sweep& as_read);
  /// Each is that of the plane on which it rose most, and `baseline` gets that plane's earlier value.
  FoldedSweep(const Sweep& as_read, FoldedSweep& baseline);

  const PlanePorts& planes_at(PortRef end) const { return ends[index_of(end.id())]; }
  /// None for a port inside a switch.
  PortRef end_of(PortRef as_read) const { return as_read ? by_port[index_of(as_read.id())] : PortRef(); }

  const Sweep* read = nullptr;
  Sweep sweep;
  std::vector<PlanePorts> ends;  ///< By the id of a port of `sweep`.
  std::vector<PortRef> by_port;  ///< By the id of a port of `read`.
  std::shared_ptr<PhysicalLayer> physical;
};

/// The sweep itself if it has no planes.
Sweep folded(Sweep sweep);

/// Gives the samples and the physical layer of a folded sweep. It is in folded_readings.cpp.
void fold_readings(FoldedSweep& now, FoldedSweep* baseline);

inline bool carries_a_link(PortRef port) {
  return port && port.peer() && !port->link_is_down();
}

}  // namespace rdmakit
