#pragma once

#include "model/fabric/physical.hpp"
#include "rules/fabric/families.hpp"
#include "unit/rules/rule_case.hpp"
#include "unit/support/cluster.hpp"

namespace rdmakit::testing {

/// A fabric with months of noise on it, a baseline, and ten minutes in which most hosts have rebooted. A case
/// first does things to the `fabric`, and then edits what a sweep of it would read.
class Scene {
 public:
  Scene();

  AgedFabric fabric;
  std::optional<Sweep> baseline;
  std::shared_ptr<const PlannedCabling> plan;
  HostDemands each_host;
  /// Two adapters of the fabric whose hosts have not rebooted.
  const PortRef host = fabric.adapter(1);
  const PortRef other = fabric.adapter(2);

  SweepBuilder& builder();
  Sweep& sweep() { return builder().sweep(); }
  /// A port of the fabric as the sweep has it.
  PortRef swept(PortRef port) { return builder().topology().find_port(port.node()->guid, port->number); }
  Port& edit(PortRef port) { return builder().edit(swept(port)); }
  PortReadings& readings(PortRef port);
  NodeReadings& readings(NodeRef node);

  void raise(PortCounter counter) { sweep().sample(swept(host)).set(counter, 50'000); }
  /// A query to the host's adapter fails.
  void fail(GapKind kind, const std::string& attribute, bool leaves_counters = false);
  PortRef add_empty_port();
  void select_only(PortRef swept_port);
  void hang_host(unsigned number);
  /// Gives the switches sound tables, but for the entries for the host's adapter at these nodes.
  void route(const std::map<NodeRef, PortRef>& exits_for_host, bool crowds_first_uplink = false);

  const Findings& check();

 private:
  PhysicalLayer& physical();

  std::optional<SweepBuilder> builder_;
  std::shared_ptr<PhysicalLayer> physical_;
  Sweep finished_;
  FabricVerdict verdict_;
};

}  // namespace rdmakit::testing
