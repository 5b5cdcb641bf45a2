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
/// A hostlist that fits into a sentence. It is cut between names: "gpu[1-9] and 30 more".
std::string short_hostlist(std::vector<std::string> hosts, size_t longest = 36);

constexpr std::string_view without_domain(std::string_view name) {
  return name.substr(0, name.find('.'));
}
/// Whether a name without its domain is safe to hand to scontrol or a shell.
bool is_host_name(std::string_view name);
/// "gpu" for gpu017, which tells one kind of device from another.
std::string kind_of_name(std::string_view name);

}  // namespace rdmakit
