#include "source/owners/namespace_views.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "source/owners/device_objects.hpp"
#include "source/owners/namespace_entry.hpp"
#include "source/owners/netdevs.hpp"

namespace rdmakit {
namespace {

std::vector<HostDevice> read_listed_devices(const Sysroot& tree, DeviceList list, bool counters,
                                            Seconds timeout, Problems& problems) {
  HostSnapshot read = read_host(
      tree, std::move(list),
      {.inventory = true, .counters = counters ? CounterFilter(every_counter) : nullptr, .timeout = timeout});
  problems.insert(problems.end(), read.problems.begin(), read.problems.end());
  return std::move(read.devices);
}

}  // namespace

std::vector<NamespaceView> read_namespace_views(const Sysroot& sysroot, const Census& census,
                                                const NamespacePlan& plan, Problems& problems) {
  const auto read_devices_and_objects = [&](NamespaceId id, const Sysroot& tree, bool counters) {
    NamespaceView view{id,
                       read_listed_devices(tree, list_devices(tree, {}), counters, plan.timeout, problems)};
    read_device_objects(tree, plan.timeout, view, problems);
    return view;
  };
  NamespaceView home = read_devices_and_objects(census.home, sysroot, false);
  NetdevMatcher matcher(sysroot, home.devices);
  home.netdevs = matcher.of_host();

  const bool exclusive = plan.mode == NetnsMode::exclusive;
  std::vector<NamespaceView> views;
  const auto visits =
      visit_namespaces(sysroot, census, plan.namespaces, [&](NamespaceId id, const Sysroot& tree) {
        NamespaceView view =
            exclusive ? read_devices_and_objects(id, tree, plan.counters) : NamespaceView{id};
        view.netdevs = matcher.match(tree, view.devices);
        views.push_back(std::move(view));
      });
  views.push_back(std::move(home));
  problems.insert(problems.end(), visits.problems.begin(), visits.problems.end());
  if (exclusive && !visits.without_view.empty()) {
    problems.push_back(
        {fmt::format("the sysroot has no proc/PID/root/sys for {}, so devices there are not shown",
                     counted(visits.without_view.size(), "network namespace"))});
  }
  return views;
}

std::vector<HostDevice> read_wanted_devices(const Sysroot& sysroot, std::vector<NamespaceView> views,
                                            NamespaceId home, const std::set<std::string>& wanted,
                                            Seconds timeout, Problems& problems) {
  std::vector<HostDevice> devices;
  for (NamespaceView& view : views) {
    std::erase_if(view.devices, [&](const HostDevice& device) { return !wanted.contains(device.name); });
    if (view.id == home)
      view.devices = read_listed_devices(sysroot, {std::move(view.devices)}, true, timeout, problems);
    std::move(view.devices.begin(), view.devices.end(), std::back_inserter(devices));
  }
  return devices;
}

}  // namespace rdmakit
