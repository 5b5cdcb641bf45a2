#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/owners/owner.hpp"

namespace rdmakit {

/// What `rdmans show` is asked about.
struct Target {
  enum class Kind { container, pod, job, netns, pid };

  Kind kind = Kind::container;
  std::string name;
  Pid pid = 0;
};

/// Throws UsageError.
Target parse_target(std::string_view text);

/// The positions of the owners that the target means: a pod has several containers, and so may a job or a
/// namespace. Throws UsageError if there are none, or with the candidates if the target is ambiguous.
std::vector<size_t> find_target(const Target& target, const std::vector<Owner>& owners, const Census& census);

}  // namespace rdmakit
