#include "source/host/host_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/host/attributes.hpp"
#include "source/host/gids.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/netlink_counters.hpp"
#include "source/host/pci.hpp"
#include "source/host/roles.hpp"
#include "source/host/subnets.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

/// A device's own files, or one of its ports. Each is read apart, so that a hang costs no other.
struct HostPart {
  HostDevice* device = nullptr;
  HostPort* port = nullptr;
  Problems problems;
  bool lacks_counter_directories = false;

  std::string path() const { return port != nullptr ? port_path(*port) : device_path(device->name); }
  CounterOwner owner() const {
    return {device->name, port != nullptr ? std::optional(port->number) : std::nullopt,
            device->driver.value_or("")};
  }
  Problem problem(std::string_view what) const { return host_problem(device->name, owner().port, what); }
};

class HostReader {
 public:
  HostReader(const Sysroot& sysroot, const HostReadPlan& plan) : sysroot_(sysroot), plan_(plan) {}

  void read(std::vector<HostPart>& parts) const {
    std::vector<HostPart*> pending;
    pending.reserve(parts.size());
    for (HostPart& part : parts) pending.push_back(&part);
    run(pending, [this](HostPart& part, Watch& watch) { read_from_sysfs(part, watch); });

    std::erase_if(pending, [](const HostPart* part) { return !part->lacks_counter_directories; });
    if (pending.empty()) return;
    const NetlinkCounters netlink(sysroot_);
    run(pending, [&](HostPart& part, Watch& watch) {
      netlink.read(*part.port, part.owner().driver, plan_.counters, part.problems, &watch);
    });
  }

 private:
  void run(const std::vector<HostPart*>& parts, const std::function<void(HostPart&, Watch&)>& step) const {
    std::vector<WatchedJob> jobs;
    jobs.reserve(parts.size());
    for (HostPart* part : parts) jobs.emplace_back([part, step](Watch& watch) { step(*part, watch); });
    const auto hangs = run_watched(std::move(jobs), plan_.timeout);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (const auto& path = hangs[i]) report_hang(*parts[i], *path);
    }
  }

  void report_hang(HostPart& part, const std::string& path) const {
    if (Recording* recording = sysroot_.recording()) recording->add_file(path, failure_text(read_hung));
    const std::string own = part.path() + "/";
    part.problems.push_back(part.problem(fmt::format(
        "reading {} timed out, and the rest was not read; look in the kernel log for firmware errors",
        path.starts_with(own) ? path.substr(own.size()) : path)));
  }

  void read_from_sysfs(HostPart& part, Watch& watch) const {
    const Directory directory = sysroot_.open(part.path(), &watch);
    if (part.port != nullptr) {
      read_port(directory, part, watch);
    } else {
      read_device(directory, part, watch);
    }
    // The files of a device that has gone look merely missing, or fail one by one.
    if (::access(sysroot_.locate(part.path()).c_str(), F_OK) != 0 && errno == ENOENT) {
      part.problems = {vanished_device(part.device->name)};
      part.lacks_counter_directories = false;
    }
  }

  void read_device(const Directory& directory, HostPart& part, Watch& watch) const {
    read_device_identity(directory, *part.device, part.problems);
    if (plan_.inventory) {
      const Directory devices = sysroot_.open(device_class_path, &watch);
      read_device_placement(devices, *part.device);
      if (plan_.surroundings) {
        part.device->pcie_path = read_pcie_path(devices, *part.device);
        part.device->pcie_errors = read_pcie_errors(directory.open("device"));
      }
    }
    if (!plan_.counters) return;
    read_counter_group(directory, CounterGroup::hardware, part.owner(), plan_.counters, part.device->counters,
                       part.problems);
  }

  void read_port(const Directory& directory, HostPart& part, Watch& watch) const {
    HostPort& port = *part.port;
    const CounterOwner owner = part.owner();
    read_port_link(directory, owner.driver, port, part.problems);
    read_port_medium(directory, port, part.problems);
    const Directory device = sysroot_.open(device_path(port.device), &watch);
    read_port_netdev(directory, device, part.device->port_count, port);
    correct_port_rate(sysroot_, owner.driver, port, &watch);
    const PortUse use = read_port_use(sysroot_, *part.device, port, plan_.surroundings, &watch);
    port.role = role_of(use);
    if (plan_.surroundings) read_port_interface(sysroot_, port, &watch);
    if (plan_.inventory) read_port_addresses(directory, port, part.problems);
    if (plan_.history && port.netdev && port.link_layer == "Ethernet") {
      const Directory netdev = open_netdev(sysroot_, *port.netdev, &watch);
      port.carrier_losses = parse_counter_text(netdev.read("carrier_down_count").text);
    }
    if (plan_.counters && (port.role == PortRole::data || !plan_.data_counters_only))
      read_port_counters(directory, part, owner, use);
    if (plan_.gids) read_port_gids(directory, device, port, part.problems);
    if (plan_.surroundings && port.role == PortRole::data && port.active() && port.is_ethernet() &&
        port.netdev && open_netdev(sysroot_, *port.netdev, &watch) && !is_iwarp(device))
      look_for_address(directory, port);
    // It comes last, since it waits for a lock that the whole network stack shares.
    if (plan_.ethernet) read_port_ethernet(sysroot_, *plan_.ethernet, port, part.problems, watch);
  }

  void read_port_counters(const Directory& directory, HostPart& part, const CounterOwner& owner,
                          PortUse use) const {
    HostPort& port = *part.port;
    const bool refuses = use == PortUse::nvlink_management;
    bool missed_errors = refuses;
    port.errors_are_partial = true;  // In case a read never returns.
    for (const CounterGroup group : counter_groups) {
      if (refuses && group != CounterGroup::hardware) continue;
      const GroupReading reading =
          read_counter_group(directory, group, owner, plan_.counters, port.counters, part.problems);
      if (reading != GroupReading::absent) port.counter_source = CounterSource::sysfs;
      missed_errors = missed_errors || reading == GroupReading::errors_missed;
    }
    port.errors_are_partial = missed_errors;
    part.lacks_counter_directories = !refuses && port.counter_source != CounterSource::sysfs;
  }

  const Sysroot& sysroot_;
  const HostReadPlan& plan_;
};

}  // namespace

HostSnapshot read_host(const Sysroot& sysroot, DeviceList list, const HostReadPlan& plan) {
  HostSnapshot snapshot{sysroot.host_name(), sysroot.time(), std::nullopt, std::move(list.devices),
                        std::move(list.problems)};
  if (plan.history) snapshot.boot_id = sysroot.open("proc/sys/kernel/random").value("boot_id");
  std::vector<HostPart> parts;
  for (HostDevice& device : snapshot.devices) {
    parts.push_back({&device});
    for (HostPort& port : device.ports) parts.push_back({&device, &port});
  }
  HostReader(sysroot, plan).read(parts);
  if (plan.surroundings) {
    read_subnets(sysroot, snapshot.devices);
    const std::string uptime = sysroot.open("proc").value("uptime").value_or("");
    snapshot.uptime_seconds = parse_real(uptime.substr(0, uptime.find(' ')));
  }
  for (const HostPart& part : parts) {
    for (const Problem& problem : part.problems) {
      // Every part of a device that vanished says so.
      if (snapshot.problems.empty() || snapshot.problems.back() != problem)
        snapshot.problems.push_back(problem);
    }
  }
  return snapshot;
}

}  // namespace rdmakit
