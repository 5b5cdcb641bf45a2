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

/// No port is chosen or opened before a sweep needs it.
LiveSettings settings_for(const LocalFabric& fabric);

}  // namespace rdmakit
