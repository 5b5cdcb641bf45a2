#pragma once

#include <vector>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// Silent ports whose cabling suggests that one node is behind them all.
struct SilentPattern {
  enum class Like { a_switch, a_host, either };

  Like like;
  std::vector<PortRef> ports;  ///< In the order of a listing.
};

/// Without an expected cabling, only the pattern of the silent ports tells that they are one node. The ports
/// that fit none are left in `silent`.
std::vector<SilentPattern> take_silent_patterns(const Facts& facts, std::vector<PortRef>& silent);

}  // namespace rdmakit
