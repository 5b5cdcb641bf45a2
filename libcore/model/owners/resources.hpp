#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/host/host.hpp"
#include "model/owners/census.hpp"

namespace rdmakit {

/// In the kernel's order, and then one for any that it may add.
inline constexpr std::array<std::string_view, 8> qp_state_names{"reset", "init", "rtr", "rts",
                                                                "sqd",   "sqe",  "err", "unknown"};

enum class ObjectKind : uint8_t { context, pd, cq, mr, qp };

/// One object on a device, as the kernel lists it.
struct RdmaObject {
  ObjectKind kind = ObjectKind::qp;
  uint8_t qp_state = 0;
  /// The thread that made it, unless that has ended or is in another PID namespace.
  std::optional<Pid> thread;
  /// Its PD and context. Those two name themselves here.
  std::optional<uint32_t> pd;
  std::optional<uint32_t> context;
  uint64_t bytes = 0;
  std::string kernel_module;  ///< Empty for a process's object.
};

struct Resources {
  std::array<uint64_t, qp_state_names.size()> qps_by_state{};
  uint64_t cqs = 0;
  uint64_t mrs = 0;
  uint64_t pds = 0;
  uint64_t contexts = 0;
  uint64_t registered_bytes = 0;
  bool has_user_objects = false;
  bool has_unsized_mrs = false;  ///< bnxt_re gives no length for a region of GPU memory.

  std::optional<uint64_t> known_bytes() const {
    return has_unsized_mrs ? std::nullopt : std::optional(registered_bytes);
  }
  /// A process's objects all have a context, so none means that the kernel cannot list them.
  std::optional<uint64_t> known_contexts() const {
    return has_user_objects && contexts == 0 ? std::nullopt : std::optional(contexts);
  }
  uint64_t qps() const;
  void add(const RdmaObject& object);
  void add(const Resources& other);
};

/// What one process or kernel module holds of one device. With neither, no holder could be found.
struct Holding {
  std::string device;
  std::optional<Pid> pid;
  std::string kernel_module;
  /// Unknown where only an open device file shows the use.
  std::optional<Resources> resources;

  bool unattributed() const { return !pid && kernel_module.empty(); }
};

/// What has become of the threads that objects name.
struct ThreadFate {
  std::optional<Pid> process;
  bool hidden = false;  ///< It exists, but procfs does not show it. With neither, it has ended.
};
using ThreadFates = std::map<Pid, ThreadFate>;

/// How many times each process has each device open.
using OpenDevices = std::map<std::string, std::map<Pid, unsigned>>;

enum class NetnsMode { shared, exclusive };
std::string_view to_string(NetnsMode mode);

/// The names of a namespace's netdevs, by the device that they stand on.
using NetdevsByDevice = std::map<std::string, std::vector<std::string>>;

/// RDMA as one network namespace sees it.
struct NamespaceView {
  NamespaceId id = 0;
  /// The devices that live here. In shared mode they all live in the host's namespace.
  std::vector<HostDevice> devices;
  NetdevsByDevice netdevs;
  /// By device; a device whose objects could not be listed is left out.
  std::map<std::string, std::vector<RdmaObject>> objects;
};

}  // namespace rdmakit
