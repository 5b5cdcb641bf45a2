#include "rdmans/survey.hpp"

#include "analysis/owners/holdings.hpp"
#include "analysis/owners/owner_choice.hpp"
#include "analysis/owners/owners.hpp"
#include "analysis/owners/target.hpp"
#include "analysis/problems.hpp"
#include "source/owners/cgroup_use.hpp"
#include "source/owners/device_objects.hpp"
#include "source/owners/namespace_views.hpp"
#include "source/owners/processes.hpp"

namespace rdmakit::rdmans {
namespace {

using Depth = SurveyPlan::Depth;

NamespacePlan namespace_plan(const SurveyPlan& plan, NetnsMode mode, std::set<NamespaceId> namespaces) {
  // In shared mode the host's netlink lists everyone's objects.
  if (plan.depth == Depth::processes && mode == NetnsMode::shared) namespaces.clear();
  return {.mode = mode,
          .namespaces = std::move(namespaces),
          .counters = plan.depth >= Depth::exclusive_counters,
          .timeout = plan.timeout};
}

std::vector<Holding> find_holdings(const Sysroot& sysroot, const Census& census,
                                   const std::vector<NamespaceView>& views) {
  std::vector<Holding> holdings = tally_views(views, find_threads(sysroot, views));
  const std::vector<std::string> uncounted = uncounted_devices(views);
  if (uncounted.empty() && unattributed_problems(holdings).empty()) return holdings;

  const OpenDeviceScan scan = scan_open_devices(sysroot, census);
  if (scan.exhaustive) adopt_unattributed(holdings, scan.devices, census);
  add_uncounted_holdings(holdings, uncounted, scan.devices);
  return holdings;
}

}  // namespace

Target resolve_target(const Sysroot& sysroot, const std::string& text) {
  Target target = parse_target(text);
  if (target.kind == Target::Kind::pid)
    target.pid = find_thread(sysroot, target.pid).process.value_or(target.pid);
  return target;
}

Ownership survey(const Sysroot& sysroot, const SurveyPlan& plan) {
  Ownership found{.mode = read_netns_mode(sysroot), .host = {sysroot.host_name(), sysroot.time()}};
  const auto target = plan.target ? std::optional(resolve_target(sysroot, *plan.target)) : std::nullopt;
  // Without ib_core there is nothing to find in any namespace.
  if (!target && sysroot.open(device_class_path).missing()) return found;

  const Census census = take_census(sysroot, plan.timeout);
  Problems problems = census.problems;
  found.owners = group_into_owners(census);
  const OwnerChoice choice = target ? OwnerChoice(find_target(*target, found.owners, census)) : std::nullopt;

  std::vector<NamespaceView> views = read_namespace_views(
      sysroot, census, namespace_plan(plan, found.mode, namespaces_of(found.owners, choice, census.home)),
      problems);
  found.holdings = find_holdings(sysroot, census, views);
  for (Problem& problem : unattributed_problems(found.holdings)) problems.push_back(std::move(problem));
  drop_ownerless_holdings(found.holdings, found.owners);
  assign_devices(found.owners, census, found.mode, views, found.holdings);

  if (plan.depth == Depth::processes) {
    found.holders = read_holders(sysroot, found.holdings);
  } else {
    found.owners = owners_to_show(std::move(found.owners), choice);
  }
  if (plan.depth >= Depth::exclusive_counters) {
    const auto wanted = devices_of(found.owners, plan.depth == Depth::everything);
    found.host.devices =
        read_wanted_devices(sysroot, std::move(views), census.home, wanted, plan.timeout, problems);
  }
  if (plan.depth == Depth::everything) {
    for (Owner& owner : found.owners) owner.cgroup_use = read_cgroup_use(sysroot, owner, problems);
  }
  found.host.problems = without_repeats(problems);
  return found;
}

}  // namespace rdmakit::rdmans
