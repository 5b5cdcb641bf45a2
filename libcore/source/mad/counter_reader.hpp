#pragma once

#include <unordered_map>
#include <vector>

#include "snapshot/fabric/fabric.hpp"
#include "source/mad/engine.hpp"
#include "source/mad/pma_attributes.hpp"

namespace rdmakit {

/// Ports that answer at one LID: those of a switch, or one port of an adapter.
using PortGroup = std::vector<FabricPort*>;
std::vector<PortGroup> selected_port_groups(Fabric& fabric);
/// A gap that covers all of the group.
Gap gap_at(GapKind kind, const PortGroup& group);
/// Whether a subnet manager has made the group reachable by its LID.
bool is_addressable(const PortGroup& group);

/// Records a failed query. What the deadline cut short is left to one gap for the whole sweep.
void record_failure(Fabric& fabric, Gap gap, std::string attribute, const MadReply& reply);

enum class Details { none, where_errors, all };
using CapabilitiesByLid = std::unordered_map<Lid, PmaCapabilities>;

/// Queues the queries for ports' counters. The engine's run() then fills in the fabric and its gaps.
class CounterReader {
 public:
  /// `capabilities` spares ClassPortInfo for the agents that it holds, and learns the others.
  CounterReader(MadEngine& engine, Fabric& fabric, CapabilitiesByLid& capabilities, Details details)
      : engine_(engine), fabric_(fabric), capabilities_(capabilities), details_(details) {}

  void read(PortGroup group);

 private:
  void read_known(const PortGroup& group);
  void read_attribute(FabricPort& port, uint16_t attribute);
  void take(FabricPort& port, uint16_t attribute, const MadReply& reply);

  MadEngine& engine_;
  Fabric& fabric_;
  CapabilitiesByLid& capabilities_;
  Details details_;
};

}  // namespace rdmakit
