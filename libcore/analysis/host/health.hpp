#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// What the operator says that the host should have.
struct HostExpectations {
  std::optional<unsigned> ports;
  std::optional<double> gbps;
  /// Devices that were asked for by name. Such a VF is in use, and is judged like any adapter.
  std::set<std::string> named_devices;
  /// Devices and ports that were asked for and are not there.
  std::vector<std::string> absent;
};

/// What is wrong with the host as it is now. Needs the inventory. The findings are not ranked.
std::vector<Finding> judge_host(const HostSnapshot& host, const HostExpectations& expected);

/// A port, or without one a whole device.
FindingEnd host_end(const std::string& device, std::optional<unsigned> port);

}  // namespace rdmakit
