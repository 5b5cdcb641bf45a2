#pragma once

#include <vector>

#include "analysis/cabling/rail_pattern.hpp"

namespace rdmakit {

/// The adapters of one host that are not on the leaf on which the hosts beside it have theirs.
struct StrayRails {
  struct Stray {
    size_t cable = 0;
    Leaf due_leaf = 0;
    size_t hosts_that_agree = 0;
  };

  std::vector<Stray> strays;
  bool is_unmistakable = false;
  bool is_on_right_rail = false;
  bool are_swapped = false;  ///< There are two, and each belongs where the other is.
};

std::vector<StrayRails> find_stray_rails(std::vector<HostRails> hosts);

}  // namespace rdmakit
