#pragma once

#include <algorithm>
#include <vector>

#include "cli/output.hpp"

namespace rdmakit::ibfabricerr {

/// Errors that must not cost a history its sweep, and so end the run only once that is stored.
class Setbacks {
 public:
  /// Returns whether the work was done.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      if (problems_.empty()) exit_ = error.exit();
      if (std::ranges::count(problems_, error.what(), &Problem::error) == 0)
        problems_.push_back({error.what()});
      return false;
    }
  }

  const Problems& problems() const { return problems_; }
  /// Tells of them all, and throws if there was any.
  void raise(const Output& output) const {
    if (problems_.empty()) return;
    for (size_t index = 0; index + 1 < problems_.size(); ++index) output.warn(problems_[index].error);
    throw Error(exit_, problems_.back().error);
  }

 private:
  Problems problems_;
  Exit exit_ = Exit::failure;
};

}  // namespace rdmakit::ibfabricerr
