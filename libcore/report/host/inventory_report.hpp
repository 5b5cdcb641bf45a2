#pragma once

#include <vector>

#include "model/host/host.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> inventory_columns();
/// The report of `rdmastat list`. The snapshot must outlive it.
Report inventory_report(const HostSnapshot& host, bool verbose);

}  // namespace rdmakit
