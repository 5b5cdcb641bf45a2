#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "check/finding.hpp"
#include "model/probe/probe.hpp"

namespace rdmakit::testing {

/// A routed network in three tiers, with a leaf for each rail of each rack. It stands in for the ranks and
/// the wire, while the schedule, the retest and the verdict are the product's.
class SimulatedClos {
 public:
  struct Shape {
    size_t hosts = 16;
    size_t rails = 2;
    size_t hosts_per_leaf = 4;
    size_t racks_per_pod = 2;
    size_t spines_per_pod = 2;
    size_t cores_per_spine = 2;
  };
  /// One direction of a cable. The even ones lead up, and those of the hosts come first.
  using Wire = size_t;
  struct Harm {
    double loss = 0;
    bool drops_large = false;
    double delay = 0;
  };

  SimulatedClos(Shape shape, uint64_t seed);

  Wire host_wire(size_t host, size_t rail) const { return 2 * (host * shape_.rails + rail); }
  Wire uplink(size_t rack, size_t rail, size_t spine) const;
  Wire core_link(size_t pod, size_t spine, size_t core) const;
  size_t wire_count() const { return core_link(pods(), 0, 0); }
  /// Gives each wire a loss of its own, so that a path across the cores loses that much on average.
  void add_noise(double path_loss);
  /// Whether the finding names that wire's cable, among others or not.
  bool names(const Finding& finding, Wire wire) const;
  bool crosses_rails(const ProbeFlow& flow) const {
    return run.adapters[flow.from].rail != run.adapters[flow.to].rail;
  }

  /// Runs both passes and the traces, with the product's numbers of probes.
  void probe();

  ProbeRun run;
  std::map<Wire, Harm> harms;
  bool can_trace = true;
  bool rails_are_apart = false;
  bool routers_have_one_address = false;
  std::mt19937_64 random;

 private:
  size_t pods() const;
  std::vector<Wire> path_of(size_t flow) const;
  std::string address_behind(Wire wire) const;
  Harm harm_on(Wire wire) const;
  void run_pass(const std::vector<size_t>& flows, double seconds, std::optional<FlowTally> ProbeFlow::*pass);
  void trace(size_t flow);

  Shape shape_;
  uint64_t hash_seed_;
  std::vector<double> noise_;
};

}  // namespace rdmakit::testing
