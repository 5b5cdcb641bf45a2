#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/owners/resources.hpp"

namespace rdmakit {

enum class OwnerKind { container, job, netns, host };
std::string_view to_string(OwnerKind kind);

/// The ids of the two owners of kind host: its processes, and its kernel's modules.
constexpr std::string_view host_owner_id = "host";
constexpr std::string_view kernel_owner_id = "kernel";

/// An owner's part in one device.
struct OwnedDevice {
  std::string name;
  /// The device is the owner's alone, so its counters count no other's traffic.
  bool exclusive = false;
  std::vector<std::string> netdevs;
  std::vector<Pid> pids;  ///< Those that hold its resources.
  std::optional<Resources> resources;

  std::string_view scope() const { return exclusive ? "exclusive" : "shared"; }
};

/// One device's line in the rdma controller's files. A limit is absent where there is none.
struct CgroupUse {
  std::string device;
  std::optional<uint64_t> handles;
  std::optional<uint64_t> objects;
  std::optional<uint64_t> handle_limit;
  std::optional<uint64_t> object_limit;
};

struct Owner {
  OwnerKind kind = OwnerKind::host;
  std::string id;
  ContainerRecord record;  ///< Any kind of owner may have the name in it.
  std::optional<std::string> job;
  std::optional<std::string> sluid;
  std::optional<std::string> rdma_cgroup;

  std::vector<Pid> pids;
  std::set<NamespaceId> namespaces;
  std::vector<OwnedDevice> devices;
  std::vector<CgroupUse> cgroup_use;

  /// For people, and a TARGET that means this owner: web, ml/trainer-0/main, 81c1171e88bd, job:42.
  std::string label() const;
  /// A long id as container tools shorten it.
  std::string short_id() const;
};

struct ProcessDetails {
  std::optional<std::string> command;
  std::optional<unsigned> uid;
};

/// Who uses RDMA on a host.
struct Ownership {
  NetnsMode mode = NetnsMode::shared;
  std::vector<Owner> owners;
  std::vector<Holding> holdings;
  std::map<Pid, ProcessDetails> holders;
  /// The devices of every namespace that was looked into, and all problems.
  HostSnapshot host;
};

}  // namespace rdmakit
