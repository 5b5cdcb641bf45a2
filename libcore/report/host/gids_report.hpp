#pragma once

#include <vector>

#include "model/host/host.hpp"
#include "model/host/nccl.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> gid_columns();
/// The report of `rdmastat gids`. The snapshot must outlive it.
Report gids_report(const HostSnapshot& host, const NcclSettings& nccl);

}  // namespace rdmakit
