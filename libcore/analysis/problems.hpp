#pragma once

#include <algorithm>

#include "model/problem.hpp"

namespace rdmakit {

/// Each problem once, in the order in which they were first met.
inline Problems without_repeats(const Problems& problems) {
  Problems distinct;
  for (const Problem& problem : problems) {
    if (std::find(distinct.begin(), distinct.end(), problem) == distinct.end()) distinct.push_back(problem);
  }
  return distinct;
}

}  // namespace rdmakit
