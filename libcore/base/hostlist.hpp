#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rdmakit {

/// Expands Slurm's notation: "gpu[001-003,7],r[1-2]n[1-4]". Throws UsageError.
std::vector<std::string> expand_hostlist(std::string_view list);

/// For lists that add up. Throws UsageError if there are too many names, or too many with * or ? in them.
class HostlistTally {
 public:
  void add(const std::vector<std::string>& names);

 private:
  size_t names_ = 0;
  size_t patterns_ = 0;
};

/// The other way: each name once, with its last number folded into ranges.
std::string fold_hostlist(std::vector<std::string> names);

}  // namespace rdmakit
