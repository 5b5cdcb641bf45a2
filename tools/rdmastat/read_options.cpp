#include "rdmastat/read_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/host_options.hpp"

namespace rdmakit::rdmastat {

namespace {

bool globs_select(const std::vector<std::string>& globs, std::string_view group, const std::string& name) {
  if (globs.empty()) return true;
  // A comma separates globs, so hfi1's SwLinkUp,32 goes by what stands before its own.
  const std::string short_name = name.substr(0, name.find(','));
  const std::string path = fmt::format("{}/{}", group, short_name);
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return glob_matches(glob, glob.find('/') != std::string::npos ? path : short_name);
  });
}

bool selects_any(const std::string& glob, const Counters& counters) {
  return std::ranges::any_of(counters, [&](const Counter& counter) {
    return globs_select({glob}, directory_of(counter.group), counter.name);
  });
}

bool selects_any(const std::string& glob, const HostPort& port) {
  const auto on_link = [&](const EthernetLink& link) {
    return std::ranges::any_of(link.statistics,
                               [&](const auto& each) { return globs_select({glob}, "ethtool", each.first); });
  };
  return selects_any(glob, port.counters) ||
         (port.ethernet && std::ranges::any_of(port.ethernet->links, on_link));
}

}  // namespace

std::vector<std::string> ReadOptions::unmatched_counter_globs(const HostSnapshot& host) const {
  std::vector<std::string> unmatched = host.devices.empty() ? std::vector<std::string>() : counter_globs;
  std::erase_if(unmatched, [&](const std::string& glob) {
    const auto on_device = [&](const HostDevice& device) {
      return selects_any(glob, device.counters) ||
             std::ranges::any_of(device.ports, [&](const HostPort& port) { return selects_any(glob, port); });
    };
    const bool is_rest_of_name = glob != counter_globs.front() && parse_integer(glob);  // Of SwLinkUp,32.
    return is_rest_of_name || std::ranges::any_of(host.devices, on_device);
  });
  return unmatched;
}

bool ReadOptions::selects_counter(CounterGroup group, const std::string& name) const {
  return globs_select(counter_globs, directory_of(group), name);
}

EthernetPlan ReadOptions::ethernet_plan(std::function<bool(const std::string&)> useful) const {
  const auto is_elsewhere = [](const std::string& glob) {
    const size_t slash = glob.find('/');
    return slash != std::string::npos && !glob_matches(glob.substr(0, slash), "ethtool");
  };
  if (!counter_globs.empty() && std::all_of(counter_globs.begin(), counter_globs.end(), is_elsewhere))
    return {};
  return {[this, is_useful = std::move(useful)](const std::string& name) {
    return is_useful(name) && globs_select(counter_globs, "ethtool", name);
  }};
}

Options reading_options(ReadOptions& reading) {
  return port_selection_options(reading.selection) +
         Options{device_timeout_option(reading.timeout), sysroot_option(reading.sysroot)};
}

Option counters_option(ReadOptions& reading) {
  return list_option(
      "--counters", "GLOB,...",
      "Read only these counters, such as 'port_*_data', 'hw_counters/*' or 'ethtool/*' (default: all)",
      reading.counter_globs);
}

HostSnapshot read_selection(const ReadOptions& reading, HostReadPlan plan) {
  const Sysroot sysroot(reading.sysroot);
  DeviceList list = list_devices(sysroot, reading.selection);
  complain_of_unmatched(sysroot, list);
  plan.timeout = reading.timeout;
  return read_host(sysroot, std::move(list), plan);
}

}  // namespace rdmakit::rdmastat
