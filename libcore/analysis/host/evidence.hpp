#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/host/baseline.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// What the operator says that the host should have.
struct HostExpectations {
  std::optional<unsigned> ports;
  std::optional<double> gbps;
  std::optional<std::string> link_layer;  ///< As the kernel spells it.
  std::vector<std::string> firmware;      ///< Globs, of which one must match.
  /// Devices that were asked for by name. Such a VF is in use, and is judged like any adapter.
  std::set<std::string> named_devices;
  /// Devices and ports that were asked for and are not there.
  std::vector<std::string> absent;
};

/// All that a check of a host goes by.
struct HostEvidence {
  const HostSnapshot& host;  ///< With its inventory and surroundings.
  HostExpectations expected;
  const HostBaseline* before = nullptr;  ///< What the last check saw.
  std::string name;                      ///< The host's, or empty if that is unknown.
};

}  // namespace rdmakit
