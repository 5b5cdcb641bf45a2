#pragma once

#include "base/warn.hpp"
#include "source/source.hpp"

namespace rdmakit {

/// A file in any format that parse_saved_fabric() knows, perhaps in gzip, or ibdiagnet's folder. It gives
/// whatever data it has.
class SavedSource : public Source {
 public:
  SavedSource(std::string path, Warn warn) : path_(std::move(path)), warn_(std::move(warn)) {}

  Sweep read(const Plan& plan) override;

 private:
  std::string path_;
  Warn warn_;
};

}  // namespace rdmakit
