#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/owners/workload.hpp"
#include "model/place.hpp"

namespace rdmakit {

constexpr uint64_t default_memlock_mebibytes = 1024;

struct WorkloadExpectations {
  std::optional<unsigned> ports;
  uint64_t memlock_mebibytes = default_memlock_mebibytes;
};

/// Which of an owner's processes stands for it: one that uses RDMA, or else one that is set up for NCCL, or
/// else the newest. The first process is often only a shell, whose children get other limits and variables.
const WorkloadProcess* process_to_judge(const std::vector<WorkloadProcess>& processes);

/// A limit of an rdma cgroup that has too little room left.
struct FullLimit {
  const CgroupLimit* limit = nullptr;
  bool is_open = false;  ///< The workload has the device open, and may have all that it needs.
};

/// The GID that NCCL would use on a RoCE port, and whether that would do.
struct GidChoice {
  const HostPort* port = nullptr;
  unsigned index = 0;
  const GidEntry* chosen = nullptr;  ///< Null for an empty slot.
  bool is_routable = false;
  const GidEntry* better = nullptr;  ///< If it is not.
};

/// What the rules may look up: which ports a workload can use, and what stands in the way of the others.
class WorkloadFacts {
 public:
  WorkloadFacts(const Workload& of, const WorkloadExpectations& expectations, const std::string& host,
                bool others_have_nodes);

  const Workload& workload;
  const NcclSettings& nccl;
  const WorkloadExpectations& expected;
  const Place whole;
  /// It can see its devices, and has a file in /dev/infiniband for none.
  const bool lacks_nodes;
  /// Then it may not be meant to use RDMA, since another container of its pod does.
  const bool may_be_sidecar;

  Places given;  ///< The data ports of the devices that it has a node for.
  bool nccl_uses_any = false;
  /// The active ports that NCCL's own transport would take. EFA's plugin reads none of its settings.
  std::vector<const HostPort*> verbs_ports;
  bool has_only_efa = true;
  std::vector<const HostDevice*> open_to_it;  ///< The devices with an active port that it would use.
  Places inactive;                            ///< Of those that NCCL would use.
  std::vector<std::string> denied_devices;
  std::vector<FullLimit> full_limits;
  std::vector<GidChoice> gids;  ///< Those that matter to it.
  Places usable;

  Place place(const std::string& device) const { return device_place(whole, device); }
  Place place(const HostPort& port) const { return place(port.device).at_port(port.number); }
  bool has_obstacles() const;

 private:
  void survey(const HostDevice& device);
  bool has_room_on(const std::string& device);
  bool has_working_gid(const HostPort& port);
  const GidEntry* best_gid(const GidTable& table) const;
};

bool has_any_node(const Workload& workload);

}  // namespace rdmakit
