#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/fabric/stalls.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

class Facts;

/// How a port's sending went during the interval.
struct Sending {
  /// The share of the time for which it was stalled. For a chip whose tick is not known, it is the least that
  /// any known chip would have, which serves to follow stalls and is never reported.
  double stalled = 0;
  bool share_is_known = false;
  bool is_stalled = false;
  bool is_measured = false;  ///< Its PortXmitWait was read twice, and was not stuck.
  std::optional<double> utilization;

  bool is_busy() const { return utilization >= 0.8; }
  /// A busy port that waits for all the rest of the time is held up by what lies beyond it.
  bool is_full() const { return is_busy() && stalled <= (1 - *utilization) / 2 + noticeable_stall; }
};

/// Where each stalled port's trouble comes from. A full input buffer withholds credit from the hop before it,
/// so stalls spread against the flow of traffic, and following them downstream leads to their cause.
class StallMap {
 public:
  explicit StallMap(const Facts& facts);

  struct Root {
    std::vector<PortRef> victims;
    std::vector<PortRef> full_siblings;  ///< The other ports of its switch that are full too.
    size_t unmeasured_exits =
        0;  ///< Its switch's other ports that could be the cause, for all that is known.
  };
  /// By the port that sends to a slow receiver, or into a full link.
  const std::map<PortRef, Root>& roots() const { return roots_; }
  Sending sending(PortRef port) const {
    return sendings_.empty() ? Sending() : sendings_[index_of(port.id())];
  }
  /// Whether it is a root, or the victim of one.
  bool explains(PortRef port) const { return explained_.contains(port); }

 private:
  PortRef root_downstream_of(PortRef port, unsigned depth);
  std::vector<PortRef> exits_after(PortRef port) const;
  void add_siblings(PortRef root, const std::vector<PortRef>& found);

  std::vector<Sending> sendings_;
  std::vector<uint32_t> heights_;  ///< By node: how far a switch is from the nearest adapter's.
  std::map<PortRef, PortRef> root_of_;
  std::map<PortRef, Root> roots_;
  Selection explained_;
};

}  // namespace rdmakit
