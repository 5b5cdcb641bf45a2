#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/fleet/fleet.hpp"
#include "source/fleet/snapshot_lines.hpp"

namespace rdmakit {

struct ParsedSnapshot {
  SnapshotText found;
  std::optional<FleetHost> host;
  std::string error;  ///< If it was JSON and gave no host.
};

/// Hands on all that the file holds, in order. Parsing takes most of a comparison's time, so it is spread
/// over the processors. Throws what split_snapshots() does, after it has handed on what came before.
void parse_snapshots(const InputFile& file, const std::function<void(ParsedSnapshot&)>& take);

}  // namespace rdmakit
