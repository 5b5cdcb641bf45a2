#pragma once

#include <functional>
#include <memory>

#include "source/mad/counter_reader.hpp"

namespace rdmakit {

struct SweepPlan {
  MadOptions mad;
  bool read_counters = true;
  Details details = Details::none;
  /// Gives the topology in place of native discovery.
  std::function<Fabric(const MadOptions&)> topology;
  /// That topology was saved earlier, so each LID must be confirmed before it is trusted.
  bool topology_is_old = false;
  /// Marks the ports to read, once the topology is known. Without it, reading starts during discovery.
  std::function<void(Fabric&)> select;
  /// Hears how many nodes have been found.
  std::function<void(size_t nodes)> on_progress;
};

/// The fabric behind a transport.
class LiveFabric {
 public:
  explicit LiveFabric(std::function<std::unique_ptr<MadTransport>()> open) : open_(std::move(open)) {}

  Fabric sweep(const SweepPlan& plan);

  /// Reads the counters of the last sweep's fabric again, without discovery. A port that fails loses its
  /// counters, gets a gap, and is left out from then on. False if the fabric is seen to have changed.
  bool poll(Fabric& fabric, const MadOptions& options);

  /// Clears counters of the last sweep's ports. Returns the ports where that failed, which also get gaps.
  std::vector<const FabricPort*> clear(Fabric& fabric,
                                       const std::vector<std::pair<const FabricPort*, CounterSet>>& targets,
                                       const MadOptions& options);

 private:
  MadTransport& transport();
  void watch_some_links(MadEngine& engine, Fabric& fabric, bool& changed);

  std::function<std::unique_ptr<MadTransport>()> open_;
  std::unique_ptr<MadTransport> transport_;
  CapabilitiesByLid capabilities_;
  size_t next_watched_port_ = 0;
};

}  // namespace rdmakit
