#pragma once

#include <map>
#include <unordered_map>

#include "model/fabric/addresses.hpp"
#include "source/mad/engine.hpp"
#include "source/source.hpp"

namespace rdmakit {

using CapabilitiesByLid = std::unordered_map<Lid, PmaCapabilities>;
using PortListener = std::function<void(PortRef)>;

/// Queues the queries for ports' counters. The engine's run() then fills in the sweep's samples and gaps.
class CounterReader {
 public:
  /// `capabilities` spares ClassPortInfo for the agents that it holds, and learns the others.
  CounterReader(MadEngine& engine, Sweep& sweep, CapabilitiesByLid& capabilities, Data data)
      : engine_(engine), sweep_(sweep), capabilities_(capabilities), data_(data) {}

  /// The listener hears of each port as soon as its error counters are in the sweep.
  void read(PortGroup group, const PortListener& listener = {});

 private:
  void read_known(const PortGroup& group, const PortListener& listener);
  void read_block(PortRef port, CounterBlock block, const PortListener& listener = {});
  void take_narrow(PortRef port, CounterBlock block, const RawCounters& counters);
  void take_wide(PortRef port, const RawCounters& counters);

  MadEngine& engine_;
  Sweep& sweep_;
  CapabilitiesByLid& capabilities_;
  Data data_;
  /// Replies that overtook the port's PortCounters, without which their error counters cannot be trusted.
  std::map<PortRef, RawCounters> early_wide_;
};

}  // namespace rdmakit
