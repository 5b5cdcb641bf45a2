#include "source/fleet/settings_reader.hpp"

#include <algorithm>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "source/host/nccl_settings.hpp"
#include "source/owners/process_rights.hpp"

namespace rdmakit {
namespace {

Value own_memlock(const Directory& root) {
  const FileText limits = root.read_all("proc/self/limits", mebibyte);
  if (!limits) return {};
  WorkloadProcess process;
  parse_memlock_limits(limits.text, process);
  return process.memlock_bytes ? Value(process.memlock_bytes) : Value("unlimited");
}

SettingSource source_in(const Directory& root) {
  return {.file =
              [&root](const std::string& path) {
                const FileText file = root.read(path);
                return file ? std::optional<std::string>(trim(file.text)) : std::nullopt;
              },
          .link = [&root](const std::string& path) { return root.link_target(path); }};
}

void fill_settings(const SettingSource& source, std::span<const Setting> table, SettingValues& values) {
  for (size_t row = 0; row < table.size(); ++row) values[row] = table[row].read(source, table[row]).text();
}

void read_host_settings(const Sysroot& sysroot, Watch& watch, SettingValues& values) {
  const Directory root = sysroot.open("", &watch);
  SettingSource source = source_in(root);
  // A capture must not hold a site's files, which may have anything in them.
  const bool sees_site = sysroot.recording() == nullptr && root.open("etc");
  std::string environment = sysroot.live() ? own_variables() : "";
  if (sees_site) add_nccl_files(environment, root);
  source.nccl = [&](std::string_view name) {
    const std::string_view value = trim(variable_in(environment, name));
    return !sees_site ? Value() : value.empty() ? Value("unset") : Value(value);
  };
  if (sysroot.recording() == nullptr) source.memlock = own_memlock(root);
  fill_settings(source, host_settings(), values);
}

/// VFs come and go with the pods, unless they are all that this container has.
std::vector<std::pair<const HostDevice*, const HostPort*>> lasting_ports(const HostSnapshot& reading) {
  std::vector<std::pair<const HostDevice*, const HostPort*>> ports;
  for (const HostDevice& device : reading.devices) {
    for (const HostPort& port : device.ports) {
      if (port.role == PortRole::data && (!device.is_virtual() || reading.has_only_vfs()))
        ports.emplace_back(&device, &port);
    }
  }
  return ports;
}

}  // namespace

FleetHost read_fleet_host(const Sysroot& sysroot, const HostSnapshot& reading, Seconds timeout) {
  FleetHost host{.name = sysroot.any_host_name(), .time = reading.time, .problems = reading.problems};
  const auto ports = lasting_ports(reading);
  host.ports.reserve(ports.size());
  std::vector<WatchedJob> jobs{[&](Watch& watch) { read_host_settings(sysroot, watch, host.settings); }};
  for (const auto& each : ports) {
    FleetPort* port = &host.ports.emplace_back(FleetPort{each.first->name, each.second->number});
    if (const auto& ethernet = each.second->ethernet)
      std::ranges::transform(ethernet->links, std::back_inserter(port->links), &EthernetLink::netdev);
    jobs.emplace_back([&sysroot, each, port](Watch& watch) {
      const Directory root = sysroot.open("", &watch);
      SettingSource source = source_in(root);
      std::tie(source.device, source.port) = each;
      fill_settings(source, port_settings(), port->settings);
    });
  }
  for (const auto& path : run_watched(std::move(jobs), timeout)) {
    if (path)
      host.problems.push_back({fmt::format("reading {} timed out, so some settings are missing", *path)});
  }
  return host;
}

}  // namespace rdmakit
