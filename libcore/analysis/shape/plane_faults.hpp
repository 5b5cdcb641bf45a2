#pragma once

#include <vector>

#include "model/fabric/folding.hpp"

namespace rdmakit {

/// How the planes of one cable differ from a whole and even cable.
struct PlaneFaults {
  unsigned due = 0;     ///< 0 if it has no planes.
  PlaneSet joined = 0;  ///< Those that lead from one end to the other.
  PlaneSet down = 0;
  PlaneSet silent = 0;  ///< Their link is up, and nothing answers across it.
  PlaneSet behind = 0;  ///< Of those that are joined, the ones that are slower than another, or not active.
  unsigned best = 0;    ///< The plane that they are behind.
  PlaneSet crossed = 0;
  std::vector<PortRef> strays;  ///< For each crossed plane, a port as it was read that leads elsewhere.

  /// Its rate then says nothing of the cable as a whole. A plane that is in no set lacks its chip.
  bool is_uneven() const;
};

PlaneFaults plane_faults_of(const FoldedSweep& folded, const Link& cable);

/// The planes whose chips the switch lacks.
PlaneSet missing_chips_of(const FoldedSweep& folded, NodeRef node);

/// In ascending order.
std::vector<unsigned> planes_in(PlaneSet planes);

}  // namespace rdmakit
