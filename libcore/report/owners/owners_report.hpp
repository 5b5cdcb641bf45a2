#pragma once

#include <string>
#include <vector>

#include "model/owners/owner.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// Start the metrics' names.
constexpr const char* owner_list_prefix = "rdma_owner";
constexpr const char* owner_detail_prefix = "rdma_owner_show";

std::vector<ColumnSpec> owner_list_columns();

/// The reports of `rdmans list` and `rdmans show`, on all owners in `ownership`, which must outlive them.
Report owner_list_report(const Ownership& ownership);
Report owner_detail_report(const Ownership& ownership, bool every_counter);

}  // namespace rdmakit
