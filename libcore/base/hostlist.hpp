#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rdmakit {

constexpr size_t most_hostlist_names = 200'000;

/// Expands Slurm's notation: "gpu[001-003,7],r[1-2]n[1-4]". Throws UsageError.
std::vector<std::string> expand_hostlist(std::string_view list);
/// The other way: each name once, with its last number folded into ranges.
std::string fold_hostlist(std::vector<std::string> names);

}  // namespace rdmakit
