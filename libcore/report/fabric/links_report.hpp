#pragma once

#include "model/fabric/fabric.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> links_columns();
Report links_report(const Fabric& fabric);

}  // namespace rdmakit
