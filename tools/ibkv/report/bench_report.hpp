#pragma once

#include "format/table_writer.hpp"
#include "ibkv/bench/settings.hpp"
#include "report/report.hpp"

namespace rdmakit::kv {

/// The settings and the result must outlive the report.
Report bench_report(const BenchSettings& settings, const BenchResult& result,
                    const TableOptions& table_options);
void write_bench_metrics(MetricWriter& metrics, const BenchSettings& settings, const BenchResult& result);

}  // namespace rdmakit::kv
