#include "rdmans/survey.hpp"

#include <algorithm>

#include "analysis/owners/holdings.hpp"
#include "analysis/owners/owners.hpp"
#include "analysis/owners/target.hpp"
#include "base/text.hpp"
#include "source/owners/cgroup_use.hpp"
#include "source/owners/device_objects.hpp"
#include "source/owners/namespace_entry.hpp"
#include "source/owners/netdevs.hpp"
#include "source/owners/processes.hpp"

namespace rdmakit::rdmans {
namespace {

using Depth = SurveyPlan::Depth;

class Surveyor {
 public:
  Surveyor(const Sysroot& sysroot, const SurveyPlan& plan) : sysroot_(sysroot), plan_(plan) {
    result_.mode = read_netns_mode(sysroot);
    result_.host = {sysroot.host_name(), sysroot.time()};
  }

  Ownership run() && {
    const std::optional<Target> target = resolve_target();
    // Without ib_core there is nothing to find in any namespace.
    if (!target && sysroot_.open(device_class_path).missing()) return std::move(result_);
    census_ = take_census(sysroot_, plan_.timeout);
    add_problems(census_.problems);
    result_.owners = group_into_owners(census_);
    if (target) chosen_ = find_target(*target, result_.owners, census_);

    look_into_namespaces();
    find_holdings();
    assign_devices(result_.owners, census_, result_.mode, views_, result_.holdings);
    keep_wanted_owners();
    gather_devices();
    if (plan_.depth == Depth::everything) {
      for (Owner& owner : result_.owners)
        owner.cgroup_use = read_cgroup_use(sysroot_, owner, result_.host.problems);
    }
    return std::move(result_);
  }

 private:
  /// `rdma resource` prints thread ids, so pid:N takes those too.
  std::optional<Target> resolve_target() const {
    if (!plan_.target) return std::nullopt;
    Target target = parse_target(*plan_.target);
    if (target.kind == Target::Kind::pid)
      target.pid = find_thread(sysroot_, target.pid).process.value_or(target.pid);
    return target;
  }

  void add_problems(const Problems& more) {
    Problems& all = result_.host.problems;
    for (const Problem& problem : more) {
      if (std::find(all.begin(), all.end(), problem) == all.end()) all.push_back(problem);
    }
  }

  std::vector<HostDevice> read_devices(const Sysroot& view, DeviceList list, bool counters) {
    HostSnapshot read = read_host(view, std::move(list),
                                  {.inventory = true,
                                   .counters = counters ? CounterFilter(every_counter) : nullptr,
                                   .timeout = plan_.timeout});
    add_problems(read.problems);
    return std::move(read.devices);
  }

  /// The devices that live in a namespace, and their objects.
  NamespaceView read_residence(NamespaceId id, const Sysroot& view, bool counters) {
    DeviceList list = list_devices(view, {});
    NamespaceView found{id};
    found.devices = plan_.depth == Depth::processes ? std::move(list.devices)
                                                    : read_devices(view, std::move(list), counters);
    Problems problems;
    read_device_objects(view, plan_.timeout, found, problems);
    add_problems(problems);
    return found;
  }

  std::set<NamespaceId> namespaces_to_enter() const {
    std::set<NamespaceId> wanted;
    // In shared mode the host's netlink lists everyone's objects.
    if (plan_.depth == Depth::processes && result_.mode == NetnsMode::shared) return wanted;
    for (size_t i = 0; i < result_.owners.size(); ++i) {
      if (is_chosen(i))
        wanted.insert(result_.owners[i].namespaces.begin(), result_.owners[i].namespaces.end());
    }
    wanted.erase(census_.home);
    return wanted;
  }

  /// Each namespace is entered only once, so a device's counters are read there before its scope is known.
  void look_into_namespaces() {
    const bool exclusive = result_.mode == NetnsMode::exclusive;
    NamespaceView home = read_residence(census_.home, sysroot_, false);
    NetdevMatcher matcher(sysroot_, home.devices);
    home.netdevs = matcher.of_host();
    const auto visits =
        visit_namespaces(sysroot_, census_, namespaces_to_enter(), [&](NamespaceId id, const Sysroot& view) {
          NamespaceView found = exclusive ? read_residence(id, view, plan_.depth >= Depth::exclusive_counters)
                                          : NamespaceView{id};
          found.netdevs = matcher.match(view, found.devices);
          views_.push_back(std::move(found));
        });
    views_.push_back(std::move(home));
    add_problems(visits.problems);
    if (exclusive && !visits.without_view.empty()) {
      add_problems(
          {{fmt::format("the sysroot has no proc/PID/root/sys for {}, so devices there are not shown",
                        counted(visits.without_view.size(), "network namespace"))}});
    }
  }

  void find_holdings() {
    std::vector<Holding>& holdings = result_.holdings;
    ThreadFates threads;
    std::vector<std::string> uncounted;
    for (const NamespaceView& view : views_) {
      for (const HostDevice& device : view.devices) {
        if (!view.objects.contains(device.name)) uncounted.push_back(device.name);
      }
      for (const auto& [device, objects] : view.objects) {
        for (const RdmaObject& object : objects) {
          if (object.thread && !threads.contains(*object.thread))
            threads[*object.thread] = find_thread(sysroot_, *object.thread);
        }
        const std::vector<Holding> more = tally_objects(device, objects, threads);
        holdings.insert(holdings.end(), more.begin(), more.end());
      }
    }
    if (!uncounted.empty() || !unattributed_problems(holdings).empty()) consult_open_files(uncounted);
    add_problems(unattributed_problems(holdings));

    // A process that started after the census is the next run's.
    const auto known = owners_by_pid(result_.owners);
    std::erase_if(holdings,
                  [&](const Holding& holding) { return holding.pid && !known.contains(*holding.pid); });
    for (const Holding& holding : holdings) {
      if (plan_.depth != Depth::processes || !holding.pid || result_.holders.contains(*holding.pid)) continue;
      result_.holders[*holding.pid] = read_process_details(sysroot_, *holding.pid);
    }
  }

  void consult_open_files(const std::vector<std::string>& uncounted) {
    OpenDeviceScan scan = scan_open_devices(sysroot_, census_);
    if (scan.exhaustive) adopt_unattributed(result_.holdings, scan.devices, census_);
    for (const std::string& device : uncounted) {
      for (const auto& [pid, times] : scan.devices[device]) result_.holdings.push_back({device, pid});
    }
  }

  bool is_chosen(size_t owner) const {
    return !chosen_ || std::binary_search(chosen_->begin(), chosen_->end(), owner);
  }

  void keep_wanted_owners() {
    if (plan_.depth == Depth::processes) return;
    std::vector<Owner> kept;
    for (size_t i = 0; i < result_.owners.size(); ++i) {
      if (chosen_ ? is_chosen(i) : !result_.owners[i].devices.empty())
        kept.push_back(std::move(result_.owners[i]));
    }
    result_.owners = std::move(kept);
  }

  /// The host's devices may be hundreds, so only those whose counters will be shown are read again for them.
  void gather_devices() {
    if (plan_.depth < Depth::exclusive_counters) return;
    std::set<std::string> wanted;
    for (const Owner& owner : result_.owners) {
      for (const OwnedDevice& device : owner.devices) {
        if (device.exclusive || plan_.depth == Depth::everything) wanted.insert(device.name);
      }
    }
    for (NamespaceView& view : views_) {
      std::erase_if(view.devices, [&](const HostDevice& device) { return !wanted.contains(device.name); });
      if (view.id == census_.home) view.devices = read_devices(sysroot_, {std::move(view.devices)}, true);
      std::move(view.devices.begin(), view.devices.end(), std::back_inserter(result_.host.devices));
    }
  }

  const Sysroot& sysroot_;
  const SurveyPlan& plan_;
  Census census_;
  std::optional<std::vector<size_t>> chosen_;
  std::vector<NamespaceView> views_;
  Ownership result_;
};

}  // namespace

Ownership survey(const Sysroot& sysroot, const SurveyPlan& plan) {
  return Surveyor(sysroot, plan).run();
}

}  // namespace rdmakit::rdmans
