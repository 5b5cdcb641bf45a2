#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/owners/owner.hpp"

namespace rdmakit {

/// A container whose cgroup's name does not show that it is one, as its runtime's state knows it.
struct KnownCgroup {
  std::string container;
  std::string runtime;
};
/// By the cgroup's path.
using KnownCgroups = std::map<std::string, KnownCgroup, std::less<>>;

/// Reads /proc/PID/cgroup, of version 1 or 2. Of nested containers the outermost counts: it is the one that
/// this host's runtimes know, and the workload inside can name its own cgroups as it likes.
Placement parse_placement(std::string_view text, const KnownCgroups& known);

/// The process's own directory in the hierarchy of a controller, within the sysroot.
std::optional<std::string> find_cgroup_directory(std::string_view text, std::string_view controller);

/// Reads rdma.current or rdma.max into `handles` and `objects`, which "max" leaves absent.
std::vector<CgroupUse> parse_rdma_cgroup(std::string_view text);

}  // namespace rdmakit
