#pragma once

#include <string>
#include <vector>

#include "base/sink.hpp"

namespace rdmakit {

/// One line of Slurm's topology.conf.
struct SlurmBranch {
  std::vector<std::string> switches;  ///< The names of those that it stands for. None for an invented root.
  std::vector<std::string> hosts;
  std::vector<size_t> children;  ///< Places of earlier branches.
};

void write_slurm_tree(Sink& sink, const std::vector<SlurmBranch>& tree);

}  // namespace rdmakit
