// Whether a workload has the libraries through which programs use an adapter.
#include <map>

#include "model/host/drivers.hpp"
#include "rules/members_text.hpp"
#include "rules/workload/families.hpp"

namespace rdmakit {
namespace {

Sentences word_missing_library(const Finding& finding) {
  if (finding.members.empty()) return {"Its files have no libibverbs, so it will not use RDMA."};
  return {fmt::format("Its libibverbs has no provider for {}, so it will not use {}.",
                      finding.measured("driver").value.text(), members_text(finding))};
}

constexpr Rule no_verbs_library_rule{
    .name = "no_verbs_library",
    .kind = FindingKind::missing,
    .fires =
        "In rdmans check: the workload has no device open, and its files lack libibverbs or the provider for "
        "an adapter's driver. A missing provider is info if another adapter has one.",
    .method =
        "Libraries are looked for in the usual folders, LD_LIBRARY_PATH and the linker's cache. An image "
        "without the GNU C library is not judged. From inside, an image without a shell is taken to hold "
        "only this check.",
    .matters = "NCCL and MPI fall back to TCP without an error, and other programs find no device.",
    .advice =
        "Add rdma-core to the image: libibverbs1 and ibverbs-providers on Debian and Ubuntu, or libibverbs "
        "on Red Hat.",
    .word = word_missing_library,
    .drains = never,
};

Sentences word_unfit_provider(const Finding& finding) {
  return {
      fmt::format("The host has the vendor's own {} driver, with kernel ABI {}, and its only provider is the "
                  "distribution's. That refuses this ABI, so it will not use RDMA on {}.",
                  finding.measured("driver").value.text(), finding.measured("abi_version").value.text(),
                  members_text(finding))};
}

constexpr Rule unfit_provider_rule{
    .name = "unfit_provider",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: the workload has no device open, the host runs Broadcom's own bnxt_re driver, and "
        "the workload's only provider for it is in the distribution's folder.",
    .matters = "libibverbs passes over the adapter with a warning, and NCCL and MPI fall back to TCP.",
    .advice =
        "Install the vendor's provider of the same release as the host's driver. ibv_devices in the workload "
        "shows whether it fits.",
    .word = word_unfit_provider,
    .drains = never,
};

Findings find_library_faults(const WorkloadFacts& facts) {
  const Workload& workload = facts.workload;
  if (!workload.libraries || !workload.process.open_devices.empty() || facts.open_to_it.empty()) return {};
  const VerbsLibraries& libraries = *workload.libraries;
  if (!libraries.has_libibverbs) return {finding_at(no_verbs_library_rule, Severity::warning, facts.whole)};
  std::map<std::string, Finding> by_driver;
  bool has_any = false;
  for (const HostDevice* device : facts.open_to_it) {
    const std::string driver = device->driver.value_or("");
    const auto abi = workload.nodes.at(device->name).abi_version;
    const bool is_packaged = libraries.packaged.contains(driver);
    if (libraries.installed.contains(driver) ||
        (is_packaged && !needs_vendors_provider(driver, abi.value_or(0)))) {
      has_any = true;
    } else if (libraries.shows_providers && has_provider_of_its_name(driver)) {
      const Finding fault =
          finding_at(is_packaged ? unfit_provider_rule : no_verbs_library_rule, Severity::warning,
                     facts.whole, {{"driver", driver}, {"abi_version", abi}});
      by_driver.try_emplace(driver, fault).first->second.members.push_back({facts.place(device->name)});
    }
  }
  Findings findings;
  for (auto& [driver, finding] : by_driver) {
    if (has_any && finding.rule == &no_verbs_library_rule) finding.severity = Severity::info;
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace

const WorkloadFamily libraries_family{{&no_verbs_library_rule, &unfit_provider_rule}, find_library_faults};

}  // namespace rdmakit
