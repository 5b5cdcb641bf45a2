#pragma once

#include "format/table_writer.hpp"
#include "ibkv/bench/plan.hpp"
#include "report/report.hpp"

namespace rdmakit::kv {

/// The plan and the result must outlive the report.
Report bench_report(const Plan& plan, const BenchResult& result, const TableOptions& table_options);
void write_bench_metrics(MetricWriter& metrics, const Plan& plan, const BenchResult& result);

}  // namespace rdmakit::kv
