#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/consensus.hpp"
#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// "mlx5_0", or "mlx4_0/2" for an adapter's second port.
std::string rail_name(PortRef port);

/// One cable of a host that has several.
struct Rail {
  PortRef port;
  NodeRef leaf;
  std::string name;
};

using HostRails = std::vector<Rail>;

/// Sites and operating systems name their adapters differently, even on one fabric, so the usual names are
/// learnt for each leaf.
struct LeafPattern {
  Consensus<std::string> adapters;         ///< By name.
  std::map<NodeRef, size_t> shared_hosts;  ///< With each other leaf.
  std::set<const HostRails*> hosts;

  /// A leaf may serve several rails, so a name need only be nearly as common as the commonest.
  bool is_usual(const std::string& name) const;
  bool is_rare(const std::string& name) const;
  /// Whether most of its adapters have a usual name, and there are fewer such names than `rails`.
  bool is_orderly(size_t rails) const;
  /// The leaves that most of its hosts are cabled to as well.
  std::vector<NodeRef> fellow_leaves() const;
};

/// Which adapter the hosts of a fabric have on which leaf.
class RailPattern {
 public:
  explicit RailPattern(const Facts& facts);
  RailPattern(const RailPattern&) = delete;
  RailPattern& operator=(const RailPattern&) = delete;

  const std::vector<HostRails>& hosts() const { return hosts_; }
  const LeafPattern& of(NodeRef leaf) const { return leaves_.at(leaf); }
  /// Where the hosts on `leaf` have their adapter of that name, if they agree on another leaf.
  NodeRef leaf_for(const std::string& name, NodeRef leaf) const;
  /// Whether the other hosts on `leaf` are cabled like `model`, on each of its leaves. Those that have an
  /// adapter of a name that it lacks count theirs in another way, and have no say.
  Consensus<bool> cabled_like(const HostRails& model, const HostRails& itself, NodeRef leaf) const;

 private:
  std::vector<HostRails> hosts_;
  std::map<NodeRef, LeafPattern> leaves_;
};

}  // namespace rdmakit
