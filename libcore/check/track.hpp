#pragma once

#include <functional>
#include <optional>
#include <span>

#include "check/finding.hpp"
#include "model/fault.hpp"

namespace rdmakit {

/// What a reading shows of one link since the last that did.
struct LinkReading {
  bool is_down = false;
  bool is_down_alone = false;  ///< The nodes at its ends are running.
  bool was_read = false;       ///< It is up, and the errors of its ends are known. The rest needs this.
  bool has_restarted = false;  ///< One of its nodes.
  /// It is often down, so that says nothing of a repair. Without a history, its fault's openings tell.
  std::optional<bool> drops_out;
  bool was_replaced = false;  ///< It has another serial number, or another adapter.
  double bytes = 0;           ///< Carried in both directions, while any error would have been seen.
  std::optional<Seconds> period;
};

/// What the tracker must know of one reading of a fabric or a host.
struct Observer {
  /// Whether the rule would have found that fault, were it still there.
  std::function<bool(const Rule&, const FaultPart&)> could_see;
  std::function<LinkReading(const Places&)> link;
};

/// Opens, updates and closes faults by one reading. `findings` have their effects nested, are not
/// acknowledged, and are all above info.
void track(FaultBook& book, const Findings& findings, const Rules& rules, const Observer& observer,
           const Timeline::Step& step);

}  // namespace rdmakit
