#pragma once

#include <string>
#include <vector>

#include "model/host/catalogue.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// The entries that a file's name, perfquery's name, a metric's name or a glob means, in any letter case.
/// The entries may refer to `query`.
std::vector<CatalogueEntry> search_catalogue(const std::string& query);

std::vector<ColumnSpec> catalogue_columns();
/// The report of `rdmastat explain`. The entries must outlive it.
Report catalogue_report(const std::vector<CatalogueEntry>& entries);

}  // namespace rdmakit
