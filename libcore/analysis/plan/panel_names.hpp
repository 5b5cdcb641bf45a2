#pragma once

#include <string>

#include "analysis/fabric/evidence.hpp"

namespace rdmakit {

/// Names for someone who stands at the rack. A node that has none of its own goes by the expected cabling's.
class PanelNames {
 public:
  explicit PanelNames(const FabricEvidence& evidence) : evidence_(&evidence) {}

  /// "leaf3", "gpu7 mlx5_0", or a director's name for any of its chips.
  std::string box(NodeRef node) const;
  /// "leaf3 1/4/1". The box is left out if it is that of the port `beside`.
  std::string port(PortRef port, PortRef beside = {}) const;
  bool is_on_fabric(PortRef port) const;
  /// What says where the port should lead: "line 7 of the plan", or "the expected cabling".
  std::string source_of(PortRef port) const;

 private:
  const FabricEvidence* evidence_;
};

}  // namespace rdmakit
