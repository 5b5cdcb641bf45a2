#pragma once

#include <optional>
#include <string>

#include <map>
#include "model/host/gid.hpp"

namespace rdmakit {

/// What a process's environment and nccl.conf tell NCCL about adapters and GIDs.
struct NcclSettings {
  bool in_use = false;  ///< Some variable starts with NCCL_.
  bool is_disabled = false;
  std::string network;  ///< NCCL_NET.
  unsigned pkey_index = 0;
  unsigned traffic_class = 0;
  unsigned service_level = 0;
  bool may_cross_rails = true;
  std::optional<unsigned> gid_index;
  bool ipv6 = false;
  unsigned roce_version = 2;
  std::optional<GidRange> range;
  std::string adapters;                      ///< NCCL_IB_HCA.
  std::map<std::string, std::string> files;  ///< For each variable that a file has set, that file.

  /// "NCCL_NET", or "NCCL_NET in /etc/nccl.conf".
  std::string origin_of(const std::string& variable) const {
    return files.contains(variable) ? variable + " in " + files.at(variable) : variable;
  }
  bool changes_gid_choice() const { return gid_index || ipv6 || roce_version != 2 || range; }
};

}  // namespace rdmakit
