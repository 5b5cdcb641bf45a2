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

  bool names_nodes() const { return !names.empty() || !guids.empty(); }
  bool everything() const { return !names_nodes() && types.empty(); }
};

/// Finds ports by what an entry of a hostlist may call them: NAME, NAME/PORT or NAME/LABEL.
class NameIndex {
 public:
  explicit NameIndex(const Topology& topology);
  std::vector<PortRef> ports_called(std::string_view entry) const;

 private:
  std::vector<PortRef> ports_of(std::string_view name) const;

  std::unordered_multimap<std::string, NodeRef> by_alias_;
};

/// Narrows the sweep's selection, and sets the other ports' gaps aside. What matched nothing becomes a
/// not_found gap.
void apply_filter(Sweep& sweep, const PortFilter& filter);
void suppress_counters(Sweep& sweep, const CounterSet& counters);

}  // namespace rdmakit
