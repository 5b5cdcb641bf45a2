#pragma once

#include <map>
#include <random>
#include <set>

#include "model/fabric/sweep_builder.hpp"

namespace rdmakit::testing {

struct Shape {
  unsigned rails = 4;
  unsigned leaves_per_rail = 1;
  unsigned hosts_per_leaf = 12;
  unsigned spines = 3;
  unsigned parallel_uplinks = 1;
  bool tells_uptime = false;
};

/// A rail-optimised fat tree whose counters follow what happens to it, as hardware's do. Hosts are h0, h1 and
/// so on, with adapters mlx5_0 and up. A leaf has its hosts from port 1, then its uplinks.
class AgedFabric {
 public:
  explicit AgedFabric(Shape chosen = {}, unsigned seed = 0);

  // What happens to any cluster.
  void pass_time(std::chrono::seconds span);
  void reboot(unsigned host);
  void restart(NodeRef switch_node);
  /// As `perfquery -R` does: the errors alone.
  void clear(NodeRef node);
  /// Some of each, at random. The nodes in `spared` keep their counters.
  void age(unsigned events, bool with_restarts = true);

  // Faults.
  void add(PortRef port, PortCounter counter, uint64_t count);
  void flap(PortRef port, unsigned times);
  void narrow(PortRef port);
  void pull(PortRef port);
  void power_off(NodeRef node);
  void hang(NodeRef node) { hung_.insert(node); }

  // Repairs.
  /// Puts back the cable that was pulled, or lets a narrow link have all its lanes.
  void plug(PortRef port);
  void power_on(NodeRef node);

  /// What a sweep from the first host's first adapter would read now.
  Sweep sweep() const;

  NodeRef leaf(unsigned index) const { return leaves_.at(index); }
  NodeRef spine(unsigned index) const { return spines_.at(index); }
  PortRef adapter(unsigned host, unsigned rail = 0) const { return hosts_.at(host).at(rail); }
  /// The leaf's end of its nth uplink.
  PortRef uplink(unsigned leaf_index, unsigned nth = 0) const;
  unsigned host_count() const { return static_cast<unsigned>(hosts_.size()); }
  unsigned leaf_count() const { return static_cast<unsigned>(leaves_.size()); }
  unsigned below(size_t limit) { return static_cast<unsigned>(random_() % limit); }

  const Shape shape;
  std::set<NodeRef> spared;
  bool is_idle = false;

 private:
  NodeRef add_node(NodeType type, const std::string& name);
  void link_goes_down_at(PortRef port, unsigned times);
  void start_again(NodeRef node);
  NodeRef any_switch();

  std::mt19937 random_;
  SweepBuilder hardware_;
  std::vector<std::vector<PortRef>> hosts_;
  std::vector<NodeRef> leaves_;
  std::vector<NodeRef> spines_;
  std::set<NodeRef> hung_;
  std::map<PortRef, PortRef> pulled_;
  std::map<NodeRef, WallTime> started_;
  WallTime now_;
};

}  // namespace rdmakit::testing
