#pragma once

#include "base/error.hpp"
#include "source/mad/live_source.hpp"
#include "source/mad/local_port.hpp"

namespace rdmakit {

enum class DiscoveryMethod { native, libibnetdisc };

/// How to reach the fabric from this host.
struct LocalFabric {
  PortWish port;
  uint16_t pkey_index = 0;
  MadOptions mad;
  std::optional<Seconds> time_limit;
  DiscoveryMethod discovery = DiscoveryMethod::native;
  std::string cache;  ///< The path of a topology cache, if one is to be used.
};

/// This host's port has a link, and only directed routes work on it.
struct InactivePort : Failure {
  explicit InactivePort(const std::string& port)
      : Failure(
            "no subnet manager has activated port {}, so counters cannot be read; start one, such as opensm "
            "('ibfabricerr links' works without)",
            port) {}
};

/// Where this host's own port is not active, it reads what directed routes can, and says so in a gap.
Sweep read_what_is_possible(const std::function<Sweep(const ReadPlan&)>& read, const ReadPlan& plan);

/// Without a port, the best is taken. None is chosen or opened before a sweep needs it.
LiveSettings settings_for(const LocalFabric& fabric, const std::optional<LocalPort>& through = {});

}  // namespace rdmakit
