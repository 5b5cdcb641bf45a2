#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/problem.hpp"

namespace rdmakit {

using Pid = uint32_t;
/// A network namespace's inode number.
using NamespaceId = uint64_t;

/// What a process's cgroups say about whom it belongs to.
struct Placement {
  std::optional<std::string> container;
  std::optional<std::string> runtime;    ///< If the cgroup's name gives it away.
  std::optional<std::string> job;        ///< Its id, or its SLUID until the id is known.
  std::optional<unsigned> session_user;  ///< For a rootless container, the user whose it is.
  /// The container's or job's directory in the hierarchy of the rdma controller, within the sysroot.
  std::optional<std::string> rdma_cgroup;
  std::optional<std::string> sluid;
  std::string job_cgroup;       ///< With a SLUID: the job's path in the unified hierarchy.
  bool is_step_daemon = false;  ///< It is the cgroup of one of the job's slurmstepd processes.
};

/// What a runtime's state files say about a container.
struct ContainerRecord {
  std::optional<std::string> runtime;
  std::optional<std::string> name;
  std::optional<std::string> pod;
  std::optional<std::string> pod_namespace;
  bool sandbox = false;  ///< It only holds a pod's namespaces open.
};

struct CensusProcess {
  Pid pid = 0;
  size_t placement = 0;  ///< An index into the census.
  std::optional<NamespaceId> netns;
};

/// The processes of a host, and the containers, jobs and network namespaces that they are in.
struct Census {
  std::vector<CensusProcess> processes;  ///< By pid.
  std::vector<Placement> placements;
  std::map<std::string, ContainerRecord> containers;  ///< By id.
  NamespaceId home = 0;                               ///< The namespace that counts as the host's.
  std::map<NamespaceId, std::vector<std::string>> netns_names;
  /// Some processes' namespaces could not be seen.
  bool partial = false;
  Problems problems;
};

}  // namespace rdmakit
