#pragma once

#include <optional>

#include "analysis/host/rules.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// One physical port between two checks.
struct LinkInterval {
  const HostPort& port;
  const EthernetLink& link;
  const EthernetSample& before;
  std::optional<double> seconds;
  bool lost_carrier = false;  ///< A link counts errors while it goes down and comes up.
};

/// pause_storm, slow_host, slow_network, lossless_discards, crc_failures and fec_errors.
HostFindings judge_link_interval(const LinkInterval& interval);

}  // namespace rdmakit
