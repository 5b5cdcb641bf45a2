#include <algorithm>
#include <memory>

#include "analysis/fabric/gaps.hpp"
#include "analysis/traffic/fabric_sample.hpp"
#include "cli/fabric/fabric_session.hpp"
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
  FabricWatch(const FabricOptions& options, const Output& output) : session_(options, output) {
    discover();
    require_a_match(fabric_);
    session_.forget_cache();
    session_.hide_progress();
  }

  TrafficSample sample() {
    TrafficSample sample{.time = SteadyClock::now()};
    try {
      const bool retry = !fabric_.gaps.empty() && sample.time - discovered_at_ > retry_after_;
      if (retry || !is_current_ || !poll()) {
        discover();
        is_current_ = poll();  // Discovery reads counters too, but only a poll confirms whose they are.
      }
      if (retry)
        retry_after_ = fabric_.gaps.empty() ? shortest_retry : std::min(2 * retry_after_, longest_retry);
    } catch (const Failure& failure) {
      sample.problems.push_back({failure.what()});  // The local port may come back.
      for (FabricPort& port : fabric_.ports()) port.counters = {};
      is_current_ = false;
    }
    tidy_gaps(fabric_);
    Report source;
    describe_source(source, fabric_);
    sample.problems.insert(sample.problems.end(), source.problems.begin(), source.problems.end());
    sample.ports = port_samples(fabric_);
    return sample;
  }

 private:
  void discover() {
    fabric_ = session_.sweep(Details::none);
    discovered_at_ = SteadyClock::now();
  }
  bool poll() { return session_.live().poll(fabric_, session_.mad_options()); }

  FabricSession session_;
  Fabric fabric_;
  SteadyTime discovered_at_;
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
