#pragma once

#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Which ports a command is about. Names and GUIDs add up; types then narrow the result.
struct PortFilter {
  /// Each may end in /PORT, a number or a label. A name brings in the far ends of its cables too.
  std::vector<std::string> names;
  struct ByGuid {
    Guid guid = 0;     ///< Of a node or of a port.
    std::string port;  ///< A number or a label; empty for all.
  };
  std::vector<ByGuid> guids;
  std::vector<NodeType> types;
  Reach reach = Reach::own_cables;
  /// In the place of names: the two ends of a path.
  struct PathEnds {
    std::string from;
    std::string to;
  };
  std::optional<PathEnds> path;
  bool with_far_ends = true;

  bool names_nodes() const { return !names.empty() || !guids.empty() || path; }
  bool everything() const { return !names_nodes() && types.empty(); }
};

/// The ports that the filter names. It also sets the sweep's job and pairs, for which a live source then
/// reads routes. What matched nothing becomes a not_found gap.
Selection choose_ports(Sweep& sweep, const PortFilter& filter);
/// Narrows the sweep's selection to those ports and what lies between them, and sets the other gaps aside.
void keep_chosen(Sweep& sweep, const PortFilter& filter, const Selection& chosen);

/// Makes the sweep's pairs those between the chosen adapters and all others.
void pair_with_all(Sweep& sweep, const Selection& chosen);

inline void apply_filter(Sweep& sweep, const PortFilter& filter) {
  keep_chosen(sweep, filter, choose_ports(sweep, filter));
}
void suppress_counters(Sweep& sweep, const CounterSet& counters);

}  // namespace rdmakit
