#pragma once

#include <optional>
#include <string>

#include "analysis/owners/target.hpp"
#include "source/host/host_reader.hpp"

namespace rdmakit::rdmans {

/// How much to find out. Each step up enters more namespaces or costs more firmware commands.
struct SurveyPlan {
  enum class Depth {
    processes,           ///< Who holds what. Every owner is kept.
    devices,             ///< Also netdevs and scopes. Only owners that have a device are kept.
    exclusive_counters,  ///< Also the counters of devices that have one owner.
    everything,          ///< Also shared devices' counters and the rdma cgroup, of the target's owners.
  };

  Depth depth = Depth::devices;
  std::optional<std::string> target;
  Seconds timeout = default_device_timeout;
};

/// `rdma resource` prints thread ids, so pid:N takes those too.
Target resolve_target(const Sysroot& sysroot, const std::string& text);

/// Throws UsageError if the target is malformed, unknown or ambiguous.
Ownership survey(const Sysroot& sysroot, const SurveyPlan& plan);

}  // namespace rdmakit::rdmans
