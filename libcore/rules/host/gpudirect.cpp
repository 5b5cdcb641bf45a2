// What keeps adapters from reaching the memory of GPUs. All hosts of a type tend to share these settings, so
// none of them drains a host.
#include <set>

#include "rules/host/families.hpp"
#include "rules/members_text.hpp"

namespace rdmakit {
namespace {

Sentences word_acs(const Finding& finding) {
  return {fmt::format(
      "ACS redirects the traffic between a GPU and {} through the processor, on the PCIe bridges {}.",
      members_text(finding), finding.measured("bridges").value.text())};
}

constexpr Rule acs_redirect_rule{
    .name = "acs_redirect",
    .kind = FindingKind::config,
    .fires =
        "On bare metal, a PCIe switch between a GPU and an adapter has access control services (ACS) "
        "redirect their traffic. Only root can see that.",
    .method =
        "ACS and the IOMMU are not reported in a virtual machine, on Arm, or beside NVIDIA's Data Direct, "
        "which all need them.",
    .matters = "GPUDirect RDMA runs at a fraction of its rate, or fails with completion status 4.",
    .advice =
        "Unless this host runs virtual machines, turn ACS off on those bridges, in the BIOS or at each boot.",
    .word = word_acs,
    .drains = never,
    .cover = cover_by_members,
    .needs = Needs::chassis,
};

constexpr Rule iommu_translates_rule{
    .name = "iommu_translates",
    .kind = FindingKind::config,
    .fires =
        "On bare metal, the IOMMU translates the addresses of a GPU or of the adapter on its PCIe switch.",
    .matters =
        "Their traffic must then pass the processor, which is slow, or it fails with completion status 4.",
    .advice = "Unless this host runs virtual machines, boot it with iommu=pt.",
    .word =
        [](const Finding& finding) {
          return Sentences{
              fmt::format("The IOMMU translates addresses between a GPU and {}.", members_text(finding))};
        },
    .drains = never,
    .cover = cover_by_members,
};

constexpr Rule no_gpudirect_rule{
    .name = "no_gpudirect",
    .kind = FindingKind::config,
    .fires =
        "A host has NVIDIA GPUs with InfiniBand or with adapters on their PCIe switches, and has neither "
        "nvidia_peermem nor dma-buf.",
    .matters =
        "NCCL copies all data through the host's memory, without an error and at a fraction of the rate.",
    .advice =
        "Load the module nvidia_peermem, or install NVIDIA's open kernel modules on Linux 5.12 or later.",
    .word =
        [](const Finding& finding) {
          return Sentences{
              fmt::format("No adapter can reach the memory of a GPU. nvidia_peermem is not loaded, and as "
                          "for dma-buf, {}.",
                          finding.detail_as<std::string>())};
        },
    .drains = never,
};

Findings find_gpudirect_faults(const HostFacts& facts) {
  Finding redirected(acs_redirect_rule, Severity::warning);
  Finding translated(iommu_translates_rule, Severity::warning);
  std::set<std::string> bridges;
  for (const HostDevice* device : facts.devices) {
    bool is_redirected = false;
    bool is_translated = false;
    for (const GpuPath& path : facts.host.gpus.paths) {
      if (path.device != device->name) continue;
      bridges.insert(path.redirecting_bridges.begin(), path.redirecting_bridges.end());
      is_redirected = is_redirected || !path.redirecting_bridges.empty();
      is_translated = is_translated || path.is_translated;
    }
    if (is_redirected) redirected.members.push_back({facts.place(*device)});
    if (is_translated) translated.members.push_back({facts.place(*device)});
  }
  redirected.measure(facts.whole_host, "bridges", join({bridges.begin(), bridges.end()}, ", "));
  Findings findings{redirected, translated};
  std::erase_if(findings, [](const Finding& finding) { return finding.members.empty(); });
  if (const auto& reason = facts.host.gpus.why_no_dma_buf)
    findings.emplace_back(no_gpudirect_rule, Severity::warning).detail = *reason;
  return findings;
}

}  // namespace

const HostFamily gpudirect_family{{&acs_redirect_rule, &iommu_translates_rule, &no_gpudirect_rule},
                                  find_gpudirect_faults};

}  // namespace rdmakit
