#pragma once

#include <string>
#include <vector>

#include "base/warn.hpp"
#include "model/fabric/subnets.hpp"
#include "source/source.hpp"

namespace rdmakit {

/// One file or folder for each subnet.
class SavedSubnets : public Source {
 public:
  SavedSubnets(std::vector<std::string> paths, Warn warn)
      : paths_(std::move(paths)), warn_(std::move(warn)) {}

  Sweep read(const ReadPlan& plan) override;

 private:
  std::vector<std::string> paths_;
  Warn warn_;
};

/// Takes whole sweeps with the paths of their files. Where there are several, each subnet goes by its file's
/// name. Throws UsageError if two are of one subnet.
Sweep join_saved_subnets(std::vector<NamedSweep> files);

}  // namespace rdmakit
