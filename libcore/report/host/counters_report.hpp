#pragma once

#include <vector>

#include "model/host/host.hpp"
#include "report/report.hpp"

namespace rdmakit {

struct CountersView {
  bool row_per_counter = false;  ///< In tables and CSV, instead of a row per port.
  bool every_counter = false;    ///< Under the table of ports, instead of only the errors.
  bool ethtool_metrics = false;  ///< The drivers' own Ethernet counters, beside the normalised ones.
};

std::vector<ColumnSpec> counters_columns(const CountersView& view);
/// The report of `rdmastat show`. The snapshot must outlive it.
Report counters_report(const HostSnapshot& host, const CountersView& view);

}  // namespace rdmakit
