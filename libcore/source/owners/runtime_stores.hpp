#pragma once

#include <set>
#include <string>

#include "base/clock.hpp"
#include "source/host/sysroot.hpp"
#include "source/owners/cgroup_text.hpp"

namespace rdmakit {

/// The containers that processes' cgroups have shown, and the users whose sessions hold any of them.
struct SeenContainers {
  std::set<std::string> ids;
  std::set<unsigned> users;
};

struct RuntimeKnowledge {
  std::map<std::string, ContainerRecord> records;  ///< Of the containers that were seen.
  KnownCgroups other_containers;                   ///< Those of plain runc, crun and ctr.
  Problems problems;
};

/// Asks each runtime's state files, never its daemon.
RuntimeKnowledge read_runtime_stores(const Sysroot& sysroot, const SeenContainers& seen, Seconds timeout);

}  // namespace rdmakit
