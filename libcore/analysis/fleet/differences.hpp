#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/fleet/host_types.hpp"

namespace rdmakit {

/// A port, or a host as a whole, that has a value which few of its type have.
struct Difference {
  const FleetPort* port = nullptr;
  std::string_view value;
  std::string_view usual;
};

/// All that is odd in one setting of one host.
struct OddHost {
  const FleetHost* host = nullptr;
  const HostType* type = nullptr;
  const Setting* setting = nullptr;
  size_t peers = 0;  ///< The hosts that have the usual value.
  std::vector<Difference> differences;
};

/// A setting on which there is no clear majority.
struct SplitSetting {
  const Setting* setting = nullptr;
  std::map<std::string, std::vector<const FleetHost*>> hosts_by_value;
  bool is_harmful = false;  ///< To the jobs that span the groups.
};

struct Differences {
  std::vector<OddHost> odd;
  std::vector<SplitSetting> split;
};

/// In the settings that must be equal.
Differences find_differences(const std::vector<HostType>& types);

/// The distinct ones, in their order: "1500" or "0, 1".
std::string joined_values(const std::vector<std::string_view>& values);

}  // namespace rdmakit
