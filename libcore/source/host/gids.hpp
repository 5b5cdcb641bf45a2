#pragma once

#include <optional>
#include <string_view>

#include "model/host/host.hpp"
#include "model/host/nccl.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// Takes the directories of the port and its device. The table stays absent if it cannot be read whole.
void read_port_gids(const Directory& directory, const Directory& device, HostPort& port, Problems& problems);

/// What a file in gids/ holds. Nothing if that is no GID.
std::optional<GidEntry> parse_gid(std::string_view text);

/// Takes NAME=VALUE entries that end in NUL, as /proc/PID/environ has them, and keeps nothing of any other
/// variable. Like NCCL, it passes over a value that makes no sense.
NcclSettings parse_nccl_settings(std::string_view environment);
/// Those of this process.
NcclSettings own_nccl_settings();

}  // namespace rdmakit
