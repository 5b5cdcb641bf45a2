#pragma once

#include <string>
#include <vector>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

/// Which ports a command is about. Names and GUIDs add up; types then narrow the result.
struct FabricSelection {
  /// Each may end in /PORT. A name brings in the far ends of its cables too.
  std::vector<std::string> names;
  struct ByGuid {
    Guid guid = 0;  ///< Of a node or of a port.
    std::optional<PortNumber> port;
  };
  std::vector<ByGuid> guids;
  std::vector<NodeType> types;

  bool names_nodes() const { return !names.empty() || !guids.empty(); }
  bool everything() const { return !names_nodes() && types.empty(); }
};

/// Splits "leaf7/3" into "leaf7" and 3.
std::pair<std::string_view, std::optional<PortNumber>> split_port_suffix(std::string_view text);

/// Unselects the other ports and sets their gaps aside. What matched nothing becomes a not_found gap.
void apply_selection(Fabric& fabric, const FabricSelection& selection);
void suppress_counters(Fabric& fabric, const CounterSet& counters);

}  // namespace rdmakit
