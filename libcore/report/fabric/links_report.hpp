#pragma once

#include "report/report.hpp"
#include "snapshot/fabric/fabric.hpp"

namespace rdmakit {

std::vector<ColumnSpec> links_columns();
Report links_report(const Fabric& fabric);

}  // namespace rdmakit
