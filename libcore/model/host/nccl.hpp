#pragma once

#include <optional>
#include <string>

#include "model/host/gid.hpp"

namespace rdmakit {

/// An IPv4 range is kept as the range of GIDs that it maps to.
struct GidRange {
  GidBytes base{};
  unsigned bits = 0;
};

/// What a process's environment tells NCCL about adapters and GIDs.
struct NcclSettings {
  bool in_use = false;  ///< Some variable starts with NCCL_.
  bool is_disabled = false;
  std::optional<unsigned> gid_index;
  bool ipv6 = false;
  unsigned roce_version = 2;
  std::optional<GidRange> range;
  std::string adapters;  ///< NCCL_IB_HCA.

  bool changes_gid_choice() const { return gid_index || ipv6 || roce_version != 2 || range; }
};

}  // namespace rdmakit
