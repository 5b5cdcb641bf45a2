#pragma once

#include "format/document.hpp"
#include "report/fabric/map_data.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit {

/// What a page tells beside the verdict.
struct CheckCircumstances {
  std::string source;     ///< The files that were read in the place of the fabric.
  std::string selection;  ///< Empty for the whole fabric.
  std::optional<FaultTimes> past;
};

/// The findings with both ends of their cables, the map and an inventory. It refers to the verdict.
Document check_document(const FabricVerdict& verdict, CheckCircumstances circumstances, bool verbose);

}  // namespace rdmakit
