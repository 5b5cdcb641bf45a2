#pragma once

#include <functional>
#include <memory>

#include "model/fabric/reset_plan.hpp"
#include "source/mad/counter_reader.hpp"
#include "source/mad/relays.hpp"

namespace rdmakit {

struct LiveSettings {
  /// Opens the port, for a sweep that needs this data.
  std::function<std::unique_ptr<MadTransport>(Data)> connect;
  MadOptions mad;
  std::optional<Seconds> time_limit;  ///< For each sweep or poll.
  /// Gives cabling that was saved earlier, so each LID must be confirmed before it is trusted.
  std::function<Sweep()> cache;
  /// Takes the place of native discovery.
  std::function<Sweep(Data, const MadOptions&)> discovery;
};

/// Hears how many nodes have been found.
using OnProgress = std::function<void(size_t nodes)>;

/// The subnet behind a transport.
class LiveSource : public Source {
 public:
  explicit LiveSource(LiveSettings settings) : settings_(std::move(settings)) {}

  Sweep read(const ReadPlan& plan) override { return read(plan, {}); }
  /// The time limit counts from `start`.
  Sweep read(const ReadPlan& plan, const OnProgress& on_progress, SteadyTime start = SteadyClock::now());

  struct Poll {
    Sweep sweep;           ///< It shares the earlier sweep's topology.
    bool changed = false;  ///< The fabric is seen to differ from that topology.
  };
  /// Reads the counters of this source's last sweep or poll again, without discovery. Each sample has its
  /// own time. A port that fails loses its counters, gets a gap, and is left out from then on.
  Poll poll(const Sweep& earlier);

  /// Clears counters of the last sweep's ports. Returns the ports where that failed, which also get gaps.
  Selection clear(ClearPermit permit, Sweep& sweep, const ResetPlan& targets);

  /// For when the fabric may have changed since the cache was written.
  void forget_cache() { settings_.cache = {}; }

 private:
  MadTransport& transport(Data data);
  MadOptions limited_options(SteadyTime start) const;
  Sweep known_cabling(Data data, const MadOptions& options);
  void watch_some_links(SubnetAgents& agents, Poll& poll);

  LiveSettings settings_;
  std::unique_ptr<MadTransport> transport_;
  CapabilitiesByLid capabilities_;
  size_t next_watched_port_ = 0;
};

}  // namespace rdmakit
