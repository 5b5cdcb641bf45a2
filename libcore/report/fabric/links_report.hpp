#pragma once

#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> links_columns();
Report links_report(const Sweep& sweep);

}  // namespace rdmakit
