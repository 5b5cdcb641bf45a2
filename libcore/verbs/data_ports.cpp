#include "verbs/data_ports.hpp"

#include <algorithm>

#include "source/host/host_reader.hpp"

namespace rdmakit::net {

const HostSnapshot& local_ports() {
  static const HostSnapshot host = [] {
    const Sysroot sysroot;
    return read_host(sysroot, list_devices(sysroot, {}), {.counters = nullptr});
  }();
  return host;
}

bool is_passed_over(const HostSnapshot& host, const RouteOptions& options, const std::string& device,
                    unsigned port) {
  const auto found = std::find_if(host.devices.begin(), host.devices.end(),
                                  [&](const HostDevice& each) { return each.name == device; });
  if (found == host.devices.end()) return false;
  if (!options.device.empty() && (options.port || !found->carries_data())) return false;
  return std::any_of(found->ports.begin(), found->ports.end(), [&](const HostPort& each) {
    return each.number == port && each.role != PortRole::data;
  });
}

}  // namespace rdmakit::net
