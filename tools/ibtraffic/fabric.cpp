#include <algorithm>
#include <memory>

#include "analysis/traffic/fabric_sample.hpp"
#include "cli/fabric/fabric_session.hpp"
#include "ibtraffic/scope.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit::ibtraffic {
namespace {

/// Polls leave silent nodes alone, so only a new discovery finds that they are back.
constexpr std::chrono::seconds retry_silent_nodes_after{60};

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
    if (!fabric_.gaps.empty() && sample.time - discovered_at_ > retry_silent_nodes_after) is_current_ = false;
    try {
      // Discovery reads counters too, but only a poll confirms whose they are.
      if (!is_current_ || !poll()) {
        discover();
        if (!poll()) sample.problems.push_back({"the fabric keeps changing, so this interval has no rates"});
      }
    } catch (const Failure& failure) {
      sample.problems.push_back({failure.what()});  // The local port may come back.
    }
    if (!is_current_) {
      for (FabricPort& port : fabric_.ports()) port.counters = {};
    }
    Report source;
    describe_source(source, fabric_);
    sample.problems.insert(sample.problems.end(), source.problems.begin(), source.problems.end());
    sample.ports = port_samples(fabric_);
    return sample;
  }

 private:
  void discover() {
    is_current_ = false;
    fabric_ = session_.sweep(Details::none);
    discovered_at_ = SteadyClock::now();
    is_current_ = true;
  }

  bool poll() {
    is_current_ = false;  // Stays so if the poll throws.
    is_current_ = session_.live().poll(fabric_, session_.mad_options());
    return is_current_;
  }

  FabricSession session_;
  Fabric fabric_;
  SteadyTime discovered_at_;
  bool is_current_ = false;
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
