#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace rdmakit {

/// Sorts the numbers below a limit into groups. The lowest of a group stands for it.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0); }

  size_t leader_of(size_t member) {
    for (; leaders_[member] != member; member = leaders_[member])
      leaders_[member] = leaders_[leaders_[member]];
    return member;
  }
  void join(size_t a, size_t b) {
    a = leader_of(a);
    b = leader_of(b);
    leaders_[a < b ? b : a] = a < b ? a : b;
  }

 private:
  std::vector<size_t> leaders_;
};

}  // namespace rdmakit
