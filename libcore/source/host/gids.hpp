#pragma once

#include <optional>
#include <string_view>

#include "model/host/host.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// Takes the directories of the port and its device. The table stays absent if it cannot be read whole.
void read_port_gids(const Directory& directory, const Directory& device, HostPort& port, Problems& problems);

/// Its GIDs are no IP addresses.
bool is_iwarp(const Directory& device);
/// Notes whether any entry is a configured address. It reads no further than to the first.
void look_for_address(const Directory& directory, HostPort& port);

/// What a file in gids/ holds. Nothing if that is no GID.
std::optional<GidEntry> parse_gid(std::string_view text);

}  // namespace rdmakit
