#include <algorithm>
#include <memory>

#include "analysis/traffic/fabric_sample.hpp"
#include "cli/fabric/sources.hpp"
#include "ibtraffic/scope.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit::ibtraffic {
namespace {

/// Polls leave silent nodes alone, so only a new discovery finds that they are back. While some stay
/// silent, discoveries come ever less often.
constexpr Seconds shortest_retry{4};
constexpr Seconds longest_retry{64};

/// Discovers once and then polls, until a poll finds that the fabric has changed.
class FabricWatch {
 public:
  FabricWatch(const FabricOptions& options, const Output& output)
      : plan_(plan_for(options, Data::counters, output)),
        live_(open_live_source(options, output)),
        sweep_(read_with_progress(*live_, plan_)) {
    require_a_match(sweep_);
    live_->forget_cache();
  }

  TrafficReading sample() {
    TrafficReading sample{.time = SteadyClock::now()};
    try {
      const bool retry = !sweep_.gaps.empty() && sample.time - discovered_at_ > retry_after_;
      if (retry || !is_current_ || !poll()) {
        discover();
        is_current_ = poll();  // Discovery reads counters too, but only a poll confirms whose they are.
      }
      if (retry)
        retry_after_ = sweep_.gaps.empty() ? shortest_retry : std::min(2 * retry_after_, longest_retry);
    } catch (const Failure& failure) {
      sample.problems.push_back({failure.what()});  // The local port may come back.
      for (PortSample& stale : sweep_.samples) stale = {};
      is_current_ = false;
    }
    Report source;
    describe_source(source, sweep_);
    sample.problems.insert(sample.problems.end(), source.problems.begin(), source.problems.end());
    sample.ports = traffic_ports(sweep_);
    return sample;
  }

 private:
  void discover() {
    sweep_ = live_->read(plan_);
    discovered_at_ = SteadyClock::now();
  }
  /// False if the fabric has changed.
  bool poll() {
    LiveSource::Poll next = live_->poll(sweep_);
    sweep_ = std::move(next.sweep);
    return !next.changed;
  }

  ReadPlan plan_;
  std::unique_ptr<LiveSource> live_;
  Sweep sweep_;
  SteadyTime discovered_at_ = SteadyClock::now();
  Seconds retry_after_ = shortest_retry;
  bool is_current_ = true;
};

}  // namespace

FabricSource make_fabric_source() {
  const auto options = std::make_shared<FabricOptions>();
  return {options->options(), [options](const Output& output) -> Sampler {
            return
                [watch = std::make_shared<FabricWatch>(*options, output)](bool) { return watch->sample(); };
          }};
}

}  // namespace rdmakit::ibtraffic
