#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/host/nccl.hpp"
#include "model/owners/resources.hpp"

namespace rdmakit {

/// What a process may do with RDMA, as far as that lies in the process itself. What was not read is absent.
struct WorkloadProcess {
  std::optional<Pid> pid;  ///< Nothing for the caller.
  std::optional<std::string> command;
  uint64_t start_ticks = 0;
  std::set<std::string> open_devices;
  NcclSettings nccl;
  std::string variables;  ///< NCCL's, HOME and LD_LIBRARY_PATH, each ending in NUL.

  std::optional<uint64_t> memlock_bytes;  ///< Absent too if there is no limit.
  std::optional<uint64_t> hard_memlock_bytes;
  uint64_t pinned_bytes = 0;
  bool may_lock_any = false;  ///< It has CAP_IPC_LOCK, and in the user namespace where that counts.
};

/// How a device's file in /dev/infiniband looks to a workload.
enum class NodeAccess {
  missing,
  untried,  ///< It is there, and nobody could try it in the workload's place.
  opens,
  wrong_device,
  cgroup_refuses,
  permission_refuses,
  fails,
};

struct DeviceNode {
  std::string name;    ///< "uverbs0".
  std::string number;  ///< "231:192".
  NodeAccess access = NodeAccess::missing;
  std::string error;
  std::optional<unsigned> abi_version;  ///< Of the driver's interface to programs.
};

/// A limit of one rdma cgroup on one device, and the use that it is held against.
struct CgroupLimit {
  std::string cgroup;
  std::string device;
  bool of_handles = true;  ///< Otherwise of objects.
  uint64_t used = 0;
  uint64_t limit = 0;
};

/// What a workload's files have of libibverbs, and of its providers: one library for each driver.
struct VerbsLibraries {
  bool has_libibverbs = false;
  bool shows_providers = false;     ///< So one that was not found is not there.
  std::set<std::string> packaged;   ///< The drivers that have one in the distribution's folder.
  std::set<std::string> installed;  ///< Those that have one elsewhere.
};

/// A port on which the P_Key that NCCL would use is not that of a full member. No key is kept.
struct LimitedPartition {
  std::string device;
  unsigned port = 1;
  std::optional<unsigned> full_index;
};

/// RDMA as one process of a container or job sees it.
struct Workload {
  std::string owner;
  WorkloadProcess process;
  /// False if its namespace or its files could not be looked into, so that nothing is known of its devices.
  bool sees_devices = false;
  bool netns_exclusive = false;
  /// Those that its namespace lists. Only those that it has a node for are read.
  std::vector<HostDevice> devices;
  std::map<std::string, DeviceNode> nodes;  ///< By device. One that has no verbs interface has none.
  std::set<std::string> netdevs;
  std::optional<VerbsLibraries> libraries;  ///< Nothing if its libraries cannot be seen.
  std::vector<LimitedPartition> limited_partitions;
  std::vector<CgroupLimit> limits;
  bool has_hidden_cgroups = false;  ///< A cgroup namespace hides those above its own.

  NodeAccess access_to(const std::string& device) const {
    const auto node = nodes.find(device);
    return node != nodes.end() ? node->second.access : NodeAccess::missing;
  }
};

}  // namespace rdmakit
