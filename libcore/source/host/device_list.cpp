#include "source/host/device_list.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/host/drivers.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

using Patterns = std::vector<std::string>;

std::string device_part(const std::string& pattern) {
  return pattern.substr(0, pattern.find('/'));
}

/// Without a port, whether the pattern matches the device as a whole.
bool pattern_matches(const std::string& pattern, const std::string& device, std::optional<unsigned> port) {
  const size_t slash = pattern.find('/');
  if (!glob_matches(device_part(pattern), device)) return false;
  if (slash == std::string::npos || slash + 1 == pattern.size()) return true;
  return port && glob_matches(pattern.substr(slash + 1), std::to_string(*port));
}

bool any_matches(const Patterns& patterns, const std::string& device, std::optional<unsigned> port) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return pattern_matches(pattern, device, port); });
}

bool is_selected(const PortSelection& selection, const std::string& device, std::optional<unsigned> port) {
  return (selection.include.empty() || any_matches(selection.include, device, port)) &&
         !any_matches(selection.exclude, device, port);
}

std::optional<std::string> identify_driver(const Directory& directory, const std::string& name) {
  auto by_name = rdma_driver_naming(name);
  // A software device stands on a netdev, whose driver says nothing about it.
  if (by_name == "siw") return by_name;
  if (directory.value("parent")) return "rxe";
  if (const auto link = directory.link_target("device/driver")) return rdma_driver_on(base_name(*link));
  const auto bus_driver = find_uevent_value(directory.read("device/uevent").text, "DRIVER");
  return bus_driver ? rdma_driver_on(*bus_driver) : by_name;
}

std::vector<unsigned> port_numbers(const Directory& ports) {
  std::vector<unsigned> numbers;
  for (const std::string& name : ports.list()) {
    const auto number = parse_integer<unsigned>(name);
    if (number && std::to_string(*number) == name) numbers.push_back(*number);
  }
  return numbers;
}

void add_device(DeviceList& list, const Directory& devices, const std::string& name,
                const PortSelection& selection) {
  const auto mentions = [&](const std::string& pattern) { return glob_matches(device_part(pattern), name); };
  if (!selection.include.empty() &&
      std::none_of(selection.include.begin(), selection.include.end(), mentions))
    return;
  const Directory directory = devices.open(name);
  if (directory.error() == ENOTDIR) return;
  const Directory ports = directory.open("ports");
  const std::vector<unsigned> numbers = port_numbers(ports);
  std::erase_if(list.unmatched, [&](const std::string& pattern) {
    const auto matches = [&](unsigned port) { return pattern_matches(pattern, name, port); };
    return pattern_matches(pattern, name, std::nullopt) ||
           std::any_of(numbers.begin(), numbers.end(), matches);
  });

  HostDevice device{.name = name, .port_count = static_cast<unsigned>(numbers.size())};
  for (const unsigned number : numbers) {
    if (selection.selects(name, number)) device.ports.push_back({.device = name, .number = number});
  }
  if (numbers.empty() ? !is_selected(selection, name, std::nullopt) : device.ports.empty()) return;
  if (directory.missing()) {
    list.problems.push_back(vanished_device(name));
  } else if (!ports) {
    list.problems.push_back(host_problem(name, {}, "cannot list its ports: " + errno_text(ports.error())));
  }
  if (!directory) return;
  device.driver = identify_driver(directory, name);
  list.devices.push_back(std::move(device));
}

}  // namespace

std::string device_path(const std::string& device) {
  return fmt::format("{}/{}", device_class_path, device);
}

std::string port_path(const HostPort& port) {
  return fmt::format("{}/{}/ports/{}", device_class_path, port.device, port.number);
}

bool PortSelection::selects(const std::string& device, unsigned port) const {
  return is_selected(*this, device, port);
}

bool PortSelection::names(const std::string& device) const {
  return std::any_of(include.begin(), include.end(),
                     [&](const std::string& pattern) { return device_part(pattern) == device; });
}

DeviceList list_devices(const Sysroot& sysroot, const PortSelection& selection) {
  const Directory devices = sysroot.open(device_class_path);
  if (!devices && !devices.missing()) {
    throw Failure("cannot list {}: {}", sysroot.locate(device_class_path), errno_text(devices.error()));
  }
  DeviceList list{.unmatched = selection.include};
  for (const std::string& name : devices.list()) add_device(list, devices, name, selection);
  return list;
}

/// The parameter follows `rdma system set netns`. A kernel without it shares its devices.
bool devices_are_exclusive(const Sysroot& sysroot) {
  const auto shared = sysroot.open("sys/module/ib_core/parameters").value("netns_mode");
  return shared == "N" || shared == "0";
}

Problem vanished_device(const std::string& device) {
  return host_problem(device, {}, "it vanished while it was being read");
}

void complain_of_unmatched(const Sysroot& sysroot, DeviceList& list) {
  if (list.unmatched.empty()) return;
  if (!list.devices.empty()) {
    for (const std::string& pattern : list.unmatched) {
      list.problems.push_back(host_problem(pattern, {}, "there is no such device or port"));
    }
    return;
  }
  constexpr size_t most_named = 12;
  std::vector<std::string> labels;
  const DeviceList everything = list_devices(sysroot, {});
  for (const HostDevice& device : everything.devices) {
    for (const HostPort& port : device.ports) labels.push_back(port.label());
  }
  if (labels.size() > most_named) {
    labels.resize(most_named);
    labels.emplace_back("...");
  }
  throw UsageError("there is no device or port {}; this host has {}", excerpt(list.unmatched.front()),
                   labels.empty() ? "no RDMA devices" : join(labels, ", "));
}

}  // namespace rdmakit
