#include "ibkv/result/verdict.hpp"

#include "base/text.hpp"
#include "model/port_counters.hpp"

namespace rdmakit::kv {
namespace {

/// A pass that was cut short says nothing about speed.
const Pass* slowest_whole_pass(const std::vector<Pass>& passes) {
  const Pass* slowest = nullptr;
  for (const Pass& pass : passes) {
    if (pass.complete && (slowest == nullptr || pass.ops_per_second() < slowest->ops_per_second()))
      slowest = &pass;
  }
  return slowest;
}

}  // namespace

std::vector<std::string> failures_of(const BenchResult& result, const Standards& standards) {
  std::vector<std::string> failures;
  const Tally total = result.total();
  if (total.corrupt > 0) {
    failures.push_back(
        fmt::format("{}; first, {}", counted(total.corrupt, "corrupt operation"), total.first_corruption));
  }
  if (total.errors > 0) {
    failures.push_back(
        fmt::format("{} failed because the store is full; raise the server's --memory, or lower --keys or "
                    "--value-size",
                    counted(total.errors, "set")));
  }
  if (const Pass* slowest = slowest_whole_pass(result.passes);
      slowest != nullptr && slowest->ops_per_second() < standards.least_ops_per_second) {
    failures.push_back(fmt::format(
        "pass {} with {}-byte values reached {} operations per second, below {}", slowest->number,
        slowest->value_size, with_commas(static_cast<uint64_t>(slowest->ops_per_second().value_or(0))),
        with_commas(static_cast<uint64_t>(standards.least_ops_per_second.value_or(0)))));
  }
  if (const auto& port = result.port_errors; standards.quiet_counters && port) {
    for (const ErrorRise& rise : port->risen) {
      if (is_fault(rise.info->symptom))
        failures.push_back(fmt::format("{}/{} counted {}", port->device, port->port, to_string(rise)));
    }
    for (const std::string& name : port->saturated) {
      const auto counter = find_port_counter(name);
      if (counter && !is_fault(describe(*counter).info.symptom)) continue;
      failures.push_back(fmt::format("{} on {}/{} is saturated, so its errors cannot be seen; reset it", name,
                                     port->device, port->port));
    }
  }
  return failures;
}

}  // namespace rdmakit::kv
