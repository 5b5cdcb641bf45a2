#include "ibkv/bench/runner.hpp"
#include "ibkv/cli/bench_options.hpp"
#include "ibkv/cli/commands.hpp"
#include "ibkv/report/bench_report.hpp"
#include "ibkv/report/pass_fields.hpp"

namespace rdmakit::kv {
namespace {

void bench(const BenchSettings& settings, Output& output) {
  const BenchResult result = run_bench(settings);
  const Report report = bench_report(settings, result, output.options().table);
  output.publish(report);
  const OutputOptions& shown = output.options();
  const bool only_passes_are_shown =
      shown.format == Format::csv || (shown.format == Format::table && !shown.prose());
  if (const auto& port = result.port_errors; port && only_passes_are_shown) {
    for (const ErrorRise& rise : port->risen)
      output.warn(fmt::format("{}/{}: {}", port->device, port->port, to_string(rise)));
    for (const std::string& name : port->saturated)
      output.warn(fmt::format("{}/{}: {} is saturated", port->device, port->port, name));
  }
  for (const std::string& failure : failures_of(result, settings.standards)) output.warn(failure);
  // The report is kept even so: when a path fails, its counters are what the operator needs most.
  if (result.connection_failed && !report.failed_check) {
    output.finish();
    throw Failure("the run did not finish");
  }
}

}  // namespace

Command bench_command() {
  const auto options = std::make_shared<BenchOptions>();
  return {.name = "bench",
          .summary = "Send requests to a server, verify every reply, and watch the error counters",
          .options = options->declare(),
          .metric_prefix = "rdma_kv",
          .columns = [] { return column_specs(pass_fields()); },
          .run = [options](Output& output) { bench(options->settings(output.warner()), output); }};
}

}  // namespace rdmakit::kv
