#include "ibkv/bench/port_watch.hpp"

#include <algorithm>

#include "model/host/catalogue.hpp"
#include "source/host/netlink_counters.hpp"

namespace rdmakit::kv {
namespace {

DeviceList list_one_port(const Sysroot& sysroot, const std::string& device, std::optional<unsigned> port) {
  DeviceList list = list_devices(sysroot, {.include = {port ? fmt::format("{}/{}", device, *port) : device}});
  complain_of_unmatched(sysroot, list);
  if (list.devices.empty() || list.devices.front().ports.empty()) throw UsageError("{} has no port", device);
  list.devices.resize(1);
  list.devices.front().ports.resize(1);
  return list;
}

const HostPort& only_port(const HostSnapshot& host) {
  return host.devices.front().ports.front();
}

void add_new_problems(Problems& known, const Problems& more) {
  for (const Problem& problem : more) {
    if (std::find(known.begin(), known.end(), problem) == known.end()) known.push_back(problem);
  }
}

}  // namespace

PortWatch::PortWatch(const std::string& sysroot, const std::string& device, std::optional<unsigned> port)
    : sysroot_(sysroot), list_(list_one_port(sysroot_, device, port)), before_(read()) {}

HostSnapshot PortWatch::read() const {
  return read_host(sysroot_, list_, {.counters = is_error_counter});
}

void PortWatch::finish(BenchResult& result) const {
  const HostSnapshot after = read();
  add_new_problems(result.problems, before_.problems);
  add_new_problems(result.problems, after.problems);
  explain_netlink_counters(after.devices, result.notes, result.problems);

  const HostPort& port = only_port(after);
  const HostSample earlier = error_sample(only_port(before_).counters);
  const HostSample now = error_sample(port.counters);
  const Delta delta(&earlier, now);
  PortErrors errors{port.device, port.number, 0,
                    error_rises(delta, after.devices.front().driver.value_or(""))};
  delta.for_each([&](const CounterName& counter, const Change& change) {
    if (change.blind) errors.saturated.push_back(counter.name);
    if (!change.blind && !change.is_total) ++errors.watched;
  });
  if (errors.watched == 0 && errors.saturated.empty()) {
    result.problems.push_back(
        host_problem(port.device, port.number, "it has no error counter that can be read"));
  } else {
    result.port_errors = std::move(errors);
  }
}

}  // namespace rdmakit::kv
