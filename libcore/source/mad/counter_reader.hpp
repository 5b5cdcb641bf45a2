#pragma once

#include <unordered_map>
#include <vector>

#include "model/fabric/addresses.hpp"
#include "source/mad/engine.hpp"
#include "source/mad/pma_attributes.hpp"

namespace rdmakit {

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
