#pragma once

#include <vector>

#include "model/owners/owner.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> process_columns();
/// The report of `rdmans ps`. The ownership must outlive it.
Report processes_report(const Ownership& ownership);

}  // namespace rdmakit
