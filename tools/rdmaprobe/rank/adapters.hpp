#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/host/baseline.hpp"
#include "rdmaprobe/rank/datagram_port.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit::probe {

/// This rank's data ports, opened as NCCL would use them. One that cannot be opened has an obstacle, and
/// costs no other.
class Adapters {
 public:
  explicit Adapters(PortSelection selection);

  /// Fills in the offers, the problems and what NCCL's settings say.
  void describe(Hello& hello) const;
  size_t size() const { return ports_.size(); }
  /// Null if it has an obstacle.
  DatagramPort* find(size_t adapter) const {
    return adapter < ports_.size() ? ports_[adapter].get() : nullptr;
  }
  /// Throws WireError for such a one.
  DatagramPort& at(size_t adapter) const;

  /// The counters of damage and flaps that have risen since the last call.
  Errors read_errors();

 private:
  PortSelection selection_;
  Hello found_;
  std::vector<std::unique_ptr<DatagramPort>> ports_;
  std::optional<HostBaseline> counters_;
};

}  // namespace rdmakit::probe
