#include "ibtraffic/scope.hpp"

#include <memory>

#include "base/text.hpp"
#include "source/host/host_sampler.hpp"

namespace rdmakit::ibtraffic {
namespace {

class LocalWatch {
 public:
  explicit LocalWatch(const Settings& settings)
      : sysroot_(settings.sysroot), sampler_(sysroot_, settings.ports) {}

  TrafficReading sample(bool is_last) {
    TrafficReading sample = sampler_.sample(is_last);
    std::vector<std::string> without_bytes;
    for (const TrafficPort& port : sample.ports) {
      if (port.totals[Flow::tx_packets] && !port.totals[Flow::tx_bytes])
        without_bytes.push_back(port.place.address());
    }
    if (sample.ports.empty())
      sample.notes.emplace_back("there are no RDMA ports; any that appear will be shown");
    if (!without_bytes.empty()) {
      sample.notes.push_back(
          fmt::format("bytes are unknown on {}: the driver counts only packets", join(without_bytes, ", ")));
    }
    return sample;
  }

 private:
  Sysroot sysroot_;
  HostSampler sampler_;
};

}  // namespace

Sampler open_sampler(TrafficScope scope, const Settings& settings, const Output& output) {
  if (scope == TrafficScope::fabric) return settings.fabric.open(output);
  return [watch = std::make_shared<LocalWatch>(settings)](bool is_last) { return watch->sample(is_last); };
}

}  // namespace rdmakit::ibtraffic
