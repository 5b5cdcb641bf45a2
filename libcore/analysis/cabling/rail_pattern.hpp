#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/consensus.hpp"

namespace rdmakit {

/// The caller numbers its switches and cables, whether it knows them from a sweep or from LLDP.
using Leaf = size_t;

/// No host has cables to more leaves, and the pairs of them would be many more.
constexpr size_t most_rails = 64;

/// One cable of a host that has several.
struct Rail {
  size_t cable = 0;
  Leaf leaf = 0;
  std::string name;
};

using HostRails = std::vector<Rail>;

/// Sites and operating systems name their adapters differently, even on one fabric, so the usual names are
/// learnt for each leaf.
struct LeafPattern {
  Consensus<std::string> adapters;      ///< By name.
  std::map<Leaf, size_t> shared_hosts;  ///< With each other leaf.
  std::set<const HostRails*> hosts;

  /// A leaf may serve several rails, so a name need only be nearly as common as the commonest.
  bool is_usual(const std::string& name) const;
  bool is_rare(const std::string& name) const;
  /// Whether most of its adapters have a usual name, and there are fewer such names than `rails`.
  bool is_orderly(size_t rails) const;
  /// The leaves that most of its hosts are cabled to as well.
  std::vector<Leaf> fellow_leaves() const;
};

/// Which adapter the hosts have on which leaf.
class RailPattern {
 public:
  /// Hosts with fewer than two cables are left out.
  explicit RailPattern(std::vector<HostRails> hosts);
  RailPattern(const RailPattern&) = delete;
  RailPattern& operator=(const RailPattern&) = delete;

  const std::vector<HostRails>& hosts() const { return hosts_; }
  const LeafPattern& of(Leaf leaf) const { return leaves_.at(leaf); }
  /// Where the hosts on `leaf` have their adapter of that name, if they agree on another leaf.
  std::optional<Leaf> leaf_for(const std::string& name, Leaf leaf) const;
  /// Whether the other hosts on `leaf` are cabled like `model`, on each of its leaves. Those that have an
  /// adapter of a name that it lacks count theirs in another way, and have no say.
  Consensus<bool> cabled_like(const HostRails& model, const HostRails& itself, Leaf leaf) const;

 private:
  std::vector<HostRails> hosts_;
  std::map<Leaf, LeafPattern> leaves_;
};

}  // namespace rdmakit
