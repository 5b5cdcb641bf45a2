#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "model/probe/probe.hpp"

namespace rdmakit {

/// What a flow passes through, in one direction.
struct PathPart {
  enum class Kind {
    sender,  ///< An adapter, its cable and its switch port.
    receiver,
    link,      ///< Between two switches.
    dead_end,  ///< Whatever follows the switch at which traces end.
  };

  Kind kind = Kind::sender;
  AdapterId adapter = 0;
  std::string near;  ///< Empty if no trace shows it.
  std::string far;

  bool is_adapter() const { return kind == Kind::sender || kind == Kind::receiver; }
  /// The same for both directions of one cable.
  std::string cable_key() const;
};

using PartId = uint32_t;

/// The parts of each flow that was tested again, as far as its trace shows them.
struct PathParts {
  /// Places in a trace, each for the link that leads to that router.
  using Hops = std::bitset<32>;
  struct Path {
    size_t flow = 0;
    std::vector<PartId> parts;
    Hops unknown_hops;
  };

  explicit PathParts(const ProbeRun& run);

  std::vector<PathPart> parts;
  std::vector<Hops> hops_of_part;  ///< Where traces have shown it. None unless it is a link.
  std::vector<Path> paths;
};

}  // namespace rdmakit
