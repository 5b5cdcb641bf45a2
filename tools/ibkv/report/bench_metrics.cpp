#include "ibkv/report/bench_report.hpp"
#include "ibkv/report/pass_fields.hpp"

namespace rdmakit::kv {
namespace {

struct PassMetric {
  std::string_view name;
  std::string_view help;
  const char* field;  ///< The field of a pass that gives its value.
};

constexpr std::array<PassMetric, 6> pass_metrics{{
    {"rdma_kv_operations", "Operations that were answered in the measured passes.", "ops"},
    {"rdma_kv_measured_seconds", "Time that the measured passes took.", "seconds"},
    {"rdma_kv_operations_per_second", "Operations per second.", "ops_per_second"},
    {"rdma_kv_messages_per_second", "Requests and replies per second.", "messages_per_second"},
    {"rdma_kv_bytes_per_second", "Bytes per second in requests and replies.", "bytes_per_second"},
    {"rdma_kv_hit_ratio", "Share of gets, deletes and probes that found their key.", "hit_ratio"},
}};

/// A label per pass would make new series whenever --repeat auto needs more passes.
std::vector<Pass> sums_by_value_size(const std::vector<Pass>& passes) {
  std::vector<Pass> sums;
  for (auto first = passes.begin(); first != passes.end();) {
    const auto end = std::find_if(first, passes.end(),
                                  [&](const Pass& pass) { return pass.value_size != first->value_size; });
    sums.push_back(sum_of({first, end}));
    first = end;
  }
  return sums;
}

void write_pass_metrics(MetricWriter& metrics, const Labels& run, const std::vector<Pass>& sums) {
  const auto fields = pass_fields();
  for (const PassMetric& metric : pass_metrics) {
    const auto value_of = pick_fields(fields, {metric.field}).front().value;
    metrics.family(metric.name, MetricType::gauge, metric.help);
    for (const Pass& sum : sums) metrics.sample(run.with("value_size", sum.value_size), value_of(&sum));
  }
  metrics.family("rdma_kv_round_trip_seconds", MetricType::gauge, "Percentiles of a batch's round trip.");
  for (const Pass& sum : sums) {
    for (const Percentile& percentile : round_trip_percentiles) {
      metrics.sample(run.with("value_size", sum.value_size).add("percentile", percentile.label),
                     round_trip<std::ratio<1>>(sum, percentile));
    }
  }
}

}  // namespace

void write_bench_metrics(MetricWriter& metrics, const BenchSettings& settings, const BenchResult& result) {
  Labels run{{"server", to_string(settings.client.server)},
             {"transport", to_string(settings.client.link.transport)}};
  if (result.path) {
    run.add("device", result.path->route.device).add("port", result.path->route.port);
  } else if (result.port_errors) {
    run.add("device", result.port_errors->device).add("port", result.port_errors->port);
  }
  const auto gauge = [&](std::string_view name, std::string_view help, const Value& value) {
    metrics.family(name, MetricType::gauge, help);
    metrics.sample(run, value);
  };
  const Tally total = result.total();
  gauge("rdma_kv_passed", "1 if the run was complete and nothing in it failed.",
        result.problems.empty() && failures_of(result, settings.standards).empty());
  gauge("rdma_kv_corrupt_operations", "Operations with a wrong value or in a damaged message, in any phase.",
        total.corrupt);
  gauge("rdma_kv_failed_operations", "Sets that found the store full, in any phase.", total.errors);
  write_pass_metrics(metrics, run, sums_by_value_size(result.passes));

  if (!result.port_errors) return;
  gauge("rdma_kv_port_errors_risen", "Error counters of the local port that rose during the run.",
        result.port_errors->risen.size());
  metrics.family("rdma_kv_port_error_increase", MetricType::gauge, "How far such a counter rose, at least.");
  for (const ErrorRise& counter : result.port_errors->risen)
    metrics.sample(run.with("counter", counter.name), counter.change.count);
}

}  // namespace rdmakit::kv
