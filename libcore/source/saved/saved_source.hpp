#pragma once

#include "base/warn.hpp"
#include "model/cable_plan.hpp"
#include "source/source.hpp"

namespace rdmakit {

/// A file in any format that parse_saved_fabric() knows, perhaps in gzip, or ibdiagnet's folder. It gives
/// whatever data it has.
class SavedSource : public Source {
 public:
  SavedSource(std::string path, Warn warn) : path_(std::move(path)), warn_(std::move(warn)) {}

  Sweep read(const ReadPlan& plan) override;
  /// The same for a file that may be a cable plan instead. Its rows are then added to `cable_plan`.
  std::optional<Sweep> read_expected(const ReadPlan& plan, CablePlan& cable_plan);

 private:
  std::string path_;
  Warn warn_;
};

}  // namespace rdmakit
