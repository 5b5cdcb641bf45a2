#pragma once

#include <map>
#include <string>

#include "analysis/fabric/check.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

bool is_nameless_switch(NodeRef node);
/// The name, with the GUID where the name alone would not tell the node from others.
std::string node_text(NodeRef node);
/// The same within a cable's finding, whose heading has said which switch it is. `other` is the far end.
std::string short_node_text(NodeRef node, NodeRef other);
/// "leaf003 port 2", or with the front panel's name "leaf003 port 3 (1/2/1)".
std::string port_text(PortRef port);
std::string end_text(const FabricEnd& end);

/// A switch with no name of its own is also told by its hosts here, so that a technician can find it.
class EndWording {
 public:
  WordedEnd operator()(const FabricEnd& end) const;

 private:
  mutable std::map<NodeRef, std::string> switches_;
};

/// Names for someone who stands at the rack. A node that has none of its own goes by the expected cabling's.
class PanelNames {
 public:
  explicit PanelNames(const FabricCheck& check) : check_(check) {}

  /// "leaf3", "gpu7 mlx5_0", or a director's name for any of its chips.
  std::string box(NodeRef node) const;
  /// "leaf3 1/4/1". The box is left out if it is that of the port `beside`.
  std::string port(PortRef port, PortRef beside = {}) const;
  bool is_on_fabric(PortRef port) const;
  /// What says where the port should lead: "line 7 of the plan", or "the expected cabling".
  std::string source_of(PortRef port) const;

 private:
  const FabricCheck& check_;
};

/// The first few, and how many more there are: "a, b, c and 9 more".
std::string some_of(std::vector<std::string> texts, size_t most);
std::string some_ends(const FabricEnds& ends, size_t most);
/// The same for a hostlist, which is cut between names.
std::string short_hostlist(std::vector<std::string> hosts);

}  // namespace rdmakit
