#pragma once

#include "analysis/fabric/selection.hpp"
#include "cli/option.hpp"
#include "source/mad/engine.hpp"

namespace rdmakit {

enum class DiscoveryMethod { native, libibnetdisc };

/// The options that ibfabricerr and `ibtraffic fabric` share.
struct FabricOptions {
  std::string adapter;
  std::optional<int> port;
  uint16_t pkey_index = 0;
  MadOptions mad;
  std::optional<Seconds> deadline;
  DiscoveryMethod discovery = DiscoveryMethod::native;
  std::string cache;
  std::string name_map;
  FabricSelection selection;

  /// The result sets this object's members.
  Options options();
};

}  // namespace rdmakit
