#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/guid.hpp"

namespace rdmakit {

/// One end of a cable, in the words of a plan.
struct PlannedEnd {
  std::string device;
  std::string port;
  std::optional<Guid> guid;
  std::string rack;
};

/// A line of a plan's file.
struct PlanLine {
  size_t file = 0;  ///< Its place in CablePlan::files.
  size_t number = 0;
};

struct RateWords {
  std::string rate;   ///< "200G", "HDR" or "4X HDR".
  std::string width;  ///< From a column of its own.
  bool operator==(const RateWords&) const = default;
};

struct PlannedCable {
  std::array<PlannedEnd, 2> ends;
  PlanLine line;
  std::shared_ptr<const RateWords> rate;  ///< Null if the plan does not say.
};

/// A spreadsheet with a row for each cable. Its names mean nothing until they are held against a fabric.
struct CablePlan {
  std::vector<std::string> files;
  std::vector<PlannedCable> cables;
};

}  // namespace rdmakit
