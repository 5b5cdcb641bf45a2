#pragma once

#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view nodes_metric_prefix = "ibfabric_nodes";

/// The selected nodes of one model that run one firmware.
struct NodeSort {
  bool is_switch = false;
  std::string model;
  std::string firmware;            ///< Empty if it was not read.
  std::vector<std::string> names;  ///< An adapter goes by its host's.
};
/// Switches first, and then the commonest.
std::vector<NodeSort> sort_nodes(const Sweep& sweep);

std::vector<ColumnSpec> nodes_columns();
/// Each node that has a selected port.
Report nodes_report(const Sweep& sweep);

}  // namespace rdmakit
