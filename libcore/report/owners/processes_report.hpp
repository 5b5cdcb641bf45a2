#pragma once

#include <vector>

#include "report/report.hpp"
#include "snapshot/owners/owner.hpp"

namespace rdmakit {

std::vector<ColumnSpec> process_columns();
/// The report of `rdmans ps`. The ownership must outlive it.
Report processes_report(const Ownership& ownership);

}  // namespace rdmakit
