#pragma once

#include <optional>
#include <string>

#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// Whether the node still has the description that it left the factory with, or none.
bool has_factory_name(const Node& node);

/// The host of an adapter that calls itself "gpu001.cluster mlx5_0": gpu001. Nothing for other nodes, and
/// for a name that is not safe to hand to scontrol or a shell.
std::optional<std::string> host_of(const Node& node);

/// The same where the name tells which adapters belong together. Those that share one may be on any hosts.
inline std::optional<std::string> certain_host_of(const Node& node) {
  return node.name_is_shared ? std::nullopt : host_of(node);
}

/// A SHARP aggregation node or a router that sits inside its switch, and has no cable.
bool is_built_in(const Node& node);

}  // namespace rdmakit
