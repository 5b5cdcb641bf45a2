#include "verbs/verbs.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

namespace rdmakit::net {
namespace {

/// Drivers report the locked-memory limit as either of two errors that do not name it.
std::string locked_memory_advice(int error) {
  rlimit limit{};
  if (error != ENOMEM && error != EPERM) return "";
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return "";
  return fmt::format(
      "; the locked-memory limit is {} KiB for all connections together: raise it with 'ulimit -l "
      "unlimited', "
      "memlock in /etc/security/limits.conf, systemd's LimitMEMLOCK=infinity or a container's "
      "'--ulimit memlock=-1'",
      limit.rlim_cur / 1024);
}

}  // namespace

void fail_to(std::string_view action, std::string_view device) {
  const int error = errno;
  throw Failure("cannot {} on {}: {}{}", action, device, errno_text(error), locked_memory_advice(error));
}

void advance(ibv_qp* pair, ibv_qp_attr attributes, int mask, std::string_view action, const Route& route) {
  if (const int error = ibv_modify_qp(pair, &attributes, mask | IBV_QP_STATE))
    throw Failure("cannot {} on {}/{}: {}", action, route.device, route.port, errno_text(error));
}

ibv_ah_attr path_to(const RdmaAddress& peer, const Route& route, ServiceClass service) {
  const RdmaAddress& local = route.address;
  const bool same_subnet = std::equal(local.gid.begin(), local.gid.begin() + 8, peer.gid.begin());
  ibv_ah_attr path{};
  path.port_num = route.port;
  path.dlid = peer.lid;
  path.sl = service.level;
  if (local.needs_global_route || peer.needs_global_route || !same_subnet) {
    path.is_global = 1;
    std::copy(peer.gid.begin(), peer.gid.end(), path.grh.dgid.raw);
    path.grh.sgid_index = route.gid_index;
    path.grh.hop_limit = 64;
    path.grh.traffic_class = service.traffic_class;
  }
  return path;
}

}  // namespace rdmakit::net
