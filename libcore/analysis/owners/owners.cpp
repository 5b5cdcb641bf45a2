#include "analysis/owners/owners.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace rdmakit {
namespace {

Owner host_owner(std::string_view id) {
  return {.kind = OwnerKind::host, .id = std::string(id), .record = {.name = std::string(id)}};
}

Owner namespace_owner(const Census& census, NamespaceId id) {
  Owner owner{.kind = OwnerKind::netns, .id = std::to_string(id), .namespaces = {id}};
  if (const auto names = census.netns_names.find(id); names != census.netns_names.end()) {
    owner.id = names->second.front();
    owner.record.name = owner.id;
  }
  return owner;
}

Owner identify_owner(const Census& census, const CensusProcess& process) {
  const Placement& placement = census.placements[process.placement];
  Owner owner{.job = placement.job, .sluid = placement.sluid, .rdma_cgroup = placement.rdma_cgroup};
  if (placement.container) {
    owner.kind = OwnerKind::container;
    owner.id = *placement.container;
    if (const auto known = census.containers.find(owner.id); known != census.containers.end()) {
      owner.record = known->second;
    }
    if (placement.runtime) owner.record.runtime = placement.runtime;
    return owner;
  }
  if (placement.job) {
    owner.kind = OwnerKind::job;
    owner.id = *placement.job;
    owner.record.runtime = "slurm";
    return owner;
  }
  const NamespaceId netns = process.netns.value_or(census.home);
  return netns == census.home ? host_owner(host_owner_id) : namespace_owner(census, netns);
}

/// The devices of the owners, while they are being gathered.
class DeviceLedger {
 public:
  DeviceLedger(std::vector<Owner>& owners, const Census& census)
      : owners_(owners), census_(census), parts_(owners.size()) {
    for (size_t i = 0; i < owners.size(); ++i) {
      for (const NamespaceId netns : owners[i].namespaces) residents_[netns].push_back(i);
      if (owners[i].kind == OwnerKind::host) (owners[i].id == host_owner_id ? host_ : kernel_) = i;
    }
    // A pod's sandbox speaks for its namespace only while no container does.
    for (auto& [netns, residents] : residents_) {
      const auto is_sandbox = [&](size_t i) { return owners[i].record.sandbox; };
      if (!std::all_of(residents.begin(), residents.end(), is_sandbox)) std::erase_if(residents, is_sandbox);
    }
  }

  void add_holdings(const std::vector<Holding>& holdings) {
    const auto by_pid = owners_by_pid(owners_);
    for (const Holding& holding : holdings) {
      // Every device has ib_core's management QPs, which are nobody's workload.
      if (holding.kernel_module == "ib_core") continue;
      const auto found = holding.pid ? by_pid.find(*holding.pid) : by_pid.end();
      if (!holding.kernel_module.empty()) {
        add_holding(part(kernel_, holding.device), holding);
      } else if (found != by_pid.end()) {
        add_holding(part(found->second, holding.device), holding);
        holders_[holding.device].insert(found->second);
      } else {
        holders_[holding.device].insert(unknown_holder);
      }
    }
  }

  /// Living in the host's namespace makes no device a workload's own.
  void add_view(const NamespaceView& view, NetnsMode mode) {
    const std::vector<size_t>& residents = residents_[view.id];
    const std::vector<size_t> owning = view.id == census_.home ? std::vector{host_} : residents;
    for (const size_t owner : owning) {
      for (const auto& [device, netdevs] : view.netdevs) part(owner, device);
      for (const HostDevice& device : view.devices) {
        const std::set<size_t>& holders = holders_[device.name];
        part(owner, device.name).exclusive = mode == NetnsMode::exclusive && !census_.partial &&
                                             residents.size() == 1 && holders.size() == holders.count(owner);
      }
    }
    for (const auto& [device, objects] : view.objects) counted_.insert(device);
    views_[view.id] = &view;
  }

  void hand_out() {
    for (size_t i = 0; i < owners_.size(); ++i) {
      Owner& owner = owners_[i];
      for (auto& [name, device] : parts_[i]) {
        // Objects that lead to nobody may be this owner's, so then it is not known to have none.
        const bool all_attributed = counted_.contains(name) && !holders_[name].contains(unknown_holder);
        if (!device.resources && all_attributed) device.resources = Resources{};
        add_netdevs(owner, device);
        std::sort(device.pids.begin(), device.pids.end());
        owner.devices.push_back(std::move(device));
      }
      std::sort(owner.devices.begin(), owner.devices.end(),
                [](const OwnedDevice& a, const OwnedDevice& b) { return natural_less(a.name, b.name); });
    }
  }

 private:
  static constexpr size_t unknown_holder = ~size_t{0};

  OwnedDevice& part(size_t owner, const std::string& device) {
    return parts_[owner].try_emplace(device, OwnedDevice{device}).first->second;
  }

  static void add_holding(OwnedDevice& device, const Holding& holding) {
    if (holding.pid) device.pids.push_back(*holding.pid);
    if (!holding.resources) return;
    Resources sum = device.resources.value_or(Resources{});
    sum.add(*holding.resources);
    device.resources = sum;
  }

  void add_netdevs(const Owner& owner, OwnedDevice& device) const {
    for (const NamespaceId netns : owner.namespaces) {
      const auto view = views_.find(netns);
      if (view == views_.end()) continue;
      const auto found = view->second->netdevs.find(device.name);
      if (found == view->second->netdevs.end()) continue;
      device.netdevs.insert(device.netdevs.end(), found->second.begin(), found->second.end());
    }
  }

  std::vector<Owner>& owners_;
  const Census& census_;
  size_t host_ = 0;
  size_t kernel_ = 0;
  std::vector<std::map<std::string, OwnedDevice>> parts_;
  std::map<NamespaceId, std::vector<size_t>> residents_;
  std::map<NamespaceId, const NamespaceView*> views_;
  std::map<std::string, std::set<size_t>> holders_;
  std::set<std::string> counted_;
};

}  // namespace

std::vector<Owner> group_into_owners(const Census& census) {
  using Key = std::tuple<OwnerKind, std::string, std::optional<std::string>>;
  std::map<Key, Owner> grouped;
  const auto enter = [&](Owner&& owner) -> Owner& {
    Key key{owner.kind, owner.id, owner.job};
    return grouped.try_emplace(std::move(key), std::move(owner)).first->second;
  };
  enter(host_owner(host_owner_id)).namespaces.insert(census.home);
  enter(host_owner(kernel_owner_id));

  std::set<NamespaceId> inhabited{census.home};
  for (const CensusProcess& process : census.processes) {
    Owner& owner = enter(identify_owner(census, process));
    owner.pids.push_back(process.pid);
    if (!process.netns) continue;
    owner.namespaces.insert(*process.netns);
    inhabited.insert(*process.netns);
  }
  for (const auto& [id, names] : census.netns_names) {
    if (!inhabited.contains(id)) enter(namespace_owner(census, id));
  }

  std::vector<std::pair<std::string, Owner*>> order;
  order.reserve(grouped.size());
  for (auto& [key, owner] : grouped) order.emplace_back(owner.label(), &owner);
  std::stable_sort(order.begin(), order.end(), [](const auto& a, const auto& b) {
    return a.second->kind != b.second->kind ? a.second->kind < b.second->kind
                                            : natural_less(a.first, b.first);
  });
  std::vector<Owner> owners;
  owners.reserve(order.size());
  for (const auto& [label, owner] : order) owners.push_back(std::move(*owner));
  return owners;
}

std::unordered_map<Pid, size_t> owners_by_pid(const std::vector<Owner>& owners) {
  std::unordered_map<Pid, size_t> positions;
  for (size_t i = 0; i < owners.size(); ++i) {
    for (const Pid pid : owners[i].pids) positions[pid] = i;
  }
  return positions;
}

void assign_devices(std::vector<Owner>& owners, const Census& census, NetnsMode mode,
                    const std::vector<NamespaceView>& views, const std::vector<Holding>& holdings) {
  DeviceLedger ledger(owners, census);
  ledger.add_holdings(holdings);
  for (const NamespaceView& view : views) ledger.add_view(view, mode);
  ledger.hand_out();
}

void drop_ownerless_holdings(std::vector<Holding>& holdings, const std::vector<Owner>& owners) {
  const auto known = owners_by_pid(owners);
  std::erase_if(holdings,
                [&](const Holding& holding) { return holding.pid && !known.contains(*holding.pid); });
}

}  // namespace rdmakit
