#pragma once

#include <memory>
#include <vector>

#include "rdmaprobe/rank/adapters.hpp"

namespace rdmakit::probe {

/// This rank's ends of one round of writes. One thread serves all, since a job step may have only one core.
class Loader {
 public:
  Loader(const Adapters& adapters, const std::vector<LoadOrder>& orders);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  LoadEnds ends() const;
  /// Its problems are of the ends that could not be opened.
  Done connect(const LoadEnds& partners);
  Written run(std::chrono::milliseconds length);

 private:
  class End;

  std::vector<std::unique_ptr<End>> ends_;  ///< Null for one that could not be opened, or has no partner.
  Done opening_;
};

}  // namespace rdmakit::probe
