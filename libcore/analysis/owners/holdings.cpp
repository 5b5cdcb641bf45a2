#include "analysis/owners/holdings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Objects that must belong to one process: those of a context, or on older kernels those of a PD.
class ObjectFamilies {
 public:
  struct Family {
    std::optional<Pid> process;
    bool ended = false;  ///< A thread that the kernel named a moment ago is gone.
  };

  ObjectFamilies(const std::vector<RdmaObject>& objects, const ThreadFates& threads) : threads_(threads) {
    for (const RdmaObject& object : objects) {
      if (object.kind == ObjectKind::pd && object.pd) pd_contexts_[*object.pd] = object.context;
    }
    for (const RdmaObject& object : objects) {
      const auto key = key_of(object);
      if (!key) continue;
      const Family own = by_own_thread(object);
      Family& family = families_[*key];
      if (!family.process) family.process = own.process;
      family.ended = family.ended || own.ended;
    }
  }

  Family of(const RdmaObject& object) const {
    const Family own = by_own_thread(object);
    const auto key = key_of(object);
    if (own.process || !key) return own;
    Family family = families_.at(*key);
    // Its PD was not there when PDs were listed, so its process is only just starting.
    if (object.pd && !pd_contexts_.contains(*object.pd)) family.ended = true;
    return family;
  }

 private:
  using Key = std::pair<ObjectKind, uint32_t>;

  std::optional<Key> key_of(const RdmaObject& object) const {
    if (object.context) return Key{ObjectKind::context, *object.context};
    if (!object.pd) return std::nullopt;
    const auto known = pd_contexts_.find(*object.pd);
    const auto context = known != pd_contexts_.end() ? known->second : std::nullopt;
    return context ? Key{ObjectKind::context, *context} : Key{ObjectKind::pd, *object.pd};
  }

  Family by_own_thread(const RdmaObject& object) const {
    const auto fate = object.thread ? threads_.find(*object.thread) : threads_.end();
    if (fate == threads_.end()) return {};
    return {fate->second.process, !fate->second.process && !fate->second.hidden};
  }

  const ThreadFates& threads_;
  std::map<uint32_t, std::optional<uint32_t>> pd_contexts_;
  std::map<Key, Family> families_;
};

std::optional<size_t> placement_of(const Census& census, Pid pid) {
  const auto found = std::partition_point(census.processes.begin(), census.processes.end(),
                                          [&](const CensusProcess& process) { return process.pid < pid; });
  return found != census.processes.end() && found->pid == pid ? std::optional(found->placement)
                                                              : std::nullopt;
}

std::optional<Pid> only_possible_holder(const std::string& device, const std::vector<Holding>& holdings,
                                        const OpenDevices& open, const Census& census) {
  const auto openers = open.find(device);
  if (openers == open.end()) return std::nullopt;
  std::map<std::optional<Pid>, uint64_t> known_contexts;
  for (const Holding& holding : holdings) {
    if (holding.device == device && holding.resources)
      known_contexts[holding.pid] = holding.resources->contexts;
  }
  std::optional<Pid> first;
  std::set<std::optional<size_t>> placements;
  for (const auto& [pid, times] : openers->second) {
    if (times <= known_contexts[pid]) continue;
    if (!first) first = pid;
    placements.insert(placement_of(census, pid));
  }
  return placements.size() == 1 ? first : std::nullopt;
}

}  // namespace

std::vector<Holding> tally_objects(const std::string& device, const std::vector<RdmaObject>& objects,
                                   const ThreadFates& threads) {
  const ObjectFamilies families(objects, threads);
  std::map<std::pair<std::string, std::optional<Pid>>, Resources> sums;
  for (const RdmaObject& object : objects) {
    const auto family = object.kernel_module.empty() ? families.of(object) : ObjectFamilies::Family{};
    if (family.process || !family.ended) sums[{object.kernel_module, family.process}].add(object);
  }
  std::vector<Holding> holdings;
  holdings.reserve(sums.size());
  for (const auto& [holder, resources] : sums)
    holdings.push_back({device, holder.second, holder.first, resources});
  return holdings;
}

void adopt_unattributed(std::vector<Holding>& holdings, const OpenDevices& open, const Census& census) {
  for (Holding& orphan : holdings) {
    if (!orphan.unattributed()) continue;
    const auto pid = only_possible_holder(orphan.device, holdings, open, census);
    if (!pid) continue;
    const auto known = std::find_if(holdings.begin(), holdings.end(), [&](const Holding& holding) {
      return holding.device == orphan.device && holding.pid == pid;
    });
    if (known == holdings.end()) {
      orphan.pid = pid;
    } else if (known->resources && orphan.resources) {
      known->resources->add(*orphan.resources);
      orphan.resources.reset();
    }
  }
  std::erase_if(holdings,
                [](const Holding& holding) { return holding.unattributed() && !holding.resources; });
}

Problems unattributed_problems(const std::vector<Holding>& holdings) {
  Problems problems;
  for (const Holding& holding : holdings) {
    if (!holding.unattributed() || !holding.resources) continue;
    problems.push_back(host_problem(
        holding.device, {},
        fmt::format(
            "{}, {} and {} lead to no process that can be seen here; their threads have ended, or they "
            "need root in the host's PID namespace",
            counted(holding.resources->qps(), "QP"), counted(holding.resources->cqs, "CQ"),
            counted(holding.resources->mrs, "MR"))));
  }
  return problems;
}

std::vector<Holding> tally_views(const std::vector<NamespaceView>& views, const ThreadFates& threads) {
  std::vector<Holding> holdings;
  for (const NamespaceView& view : views) {
    for (const auto& [device, objects] : view.objects) {
      const std::vector<Holding> more = tally_objects(device, objects, threads);
      holdings.insert(holdings.end(), more.begin(), more.end());
    }
  }
  return holdings;
}

std::vector<std::string> uncounted_devices(const std::vector<NamespaceView>& views) {
  std::vector<std::string> uncounted;
  for (const NamespaceView& view : views) {
    for (const HostDevice& device : view.devices) {
      if (!view.objects.contains(device.name)) uncounted.push_back(device.name);
    }
  }
  return uncounted;
}

void add_uncounted_holdings(std::vector<Holding>& holdings, const std::vector<std::string>& uncounted,
                            const OpenDevices& open) {
  for (const std::string& device : uncounted) {
    const auto users = open.find(device);
    if (users == open.end()) continue;
    for (const auto& [pid, times] : users->second) holdings.push_back({device, pid});
  }
}

}  // namespace rdmakit
