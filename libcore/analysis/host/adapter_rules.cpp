#include <algorithm>
#include <map>

#include "analysis/host/health.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

HostFinding hop_finding(HostRule rule, Severity severity, const HostDevice& device, const PcieHop& hop,
                        const PcieLink& link, const PcieLink& limit) {
  return host_finding(rule, severity, {device.name},
                      {{"pcie_gts", link.gigatransfers, limit.gigatransfers},
                       {"pcie_width", link.width, limit.width},
                       {"pcie_hop", static_cast<size_t>(&hop - device.pcie_path.data())},
                       {"pcie_device", hop.device},
                       {"pcie_bridge", hop.bridge}});
}

bool has_expected_firmware(const JudgedHost& judged, const HostDevice& device) {
  const auto& versions = judged.expected.firmware;
  return device.firmware && std::any_of(versions.begin(), versions.end(), [&](const std::string& version) {
           return glob_matches(version, *device.firmware);
         });
}

/// Each kind of chip has a series of versions of its own, so a version that fits one says nothing of another.
bool expected_firmware_is_for(const JudgedHost& judged, const HostDevice& device) {
  bool fits_another_chip = false;
  for (const HostDevice* other : judged.devices) {
    if (!has_expected_firmware(judged, *other)) continue;
    if (other->driver == device.driver && other->model == device.model && other->pci_id == device.pci_id)
      return true;
    fits_another_chip = true;
  }
  return !judged.expected.firmware.empty() && !fits_another_chip;
}

}  // namespace

HostFindings find_missing_rdma_devices(const JudgedHost& judged) {
  HostFindings findings;
  const auto& layer = judged.expected.link_layer;
  for (const BareAdapter& adapter : judged.host.bare_adapters) {
    const bool ethernet = adapter.kind == AdapterKind::connectx_ethernet;
    const bool needed = !judged.is_spare_adapter(ethernet) && (!layer || (layer == "Ethernet") == ethernet);
    const Severity severity = !needed || adapter.may_be_in_namespace ? Severity::info
                              : ethernet                             ? Severity::warning
                                                                     : Severity::critical;
    findings.push_back(host_finding(HostRule::no_rdma_device, severity, {adapter.pci_address},
                                    {{"adapter", to_string(adapter.kind)},
                                     {"driver", adapter.driver},
                                     {"netns_exclusive", adapter.may_be_in_namespace}}));
  }
  return findings;
}

HostFindings find_degraded_pcie(const JudgedHost& judged) {
  HostFindings findings;
  std::map<std::optional<std::string>, size_t> by_switch;  // Adapters behind one switch share its uplink.
  for (const HostDevice* device : judged.devices) {
    for (const PcieHop& hop : device->pcie_path) {
      if (!hop.is_degraded()) continue;
      const bool is_own = &hop == &device->pcie_path.front();
      const size_t index =
          is_own ? findings.size() : by_switch.try_emplace(hop.device, findings.size()).first->second;
      if (index == findings.size())
        findings.push_back(hop_finding(HostRule::pcie_degraded, Severity::warning, *device, hop, hop.current,
                                       hop.possible()));
      if (!is_own) findings[index].members.push_back({{device->name}});
    }
  }
  return findings;
}

HostFindings find_slot_limits(const JudgedHost& judged) {
  HostFindings findings;
  for (const HostDevice* device : judged.devices) {
    const PcieHop* narrowest = nullptr;
    auto least = device->pcie_capability.gbps();
    for (const PcieHop& hop : device->pcie_path) {
      const auto offered = hop.possible().gbps();
      if (!offered || offered >= least) continue;
      narrowest = &hop;
      least = offered;
    }
    if (narrowest == nullptr) continue;
    findings.push_back(hop_finding(HostRule::pcie_slot_limit, Severity::info, *device, *narrowest,
                                   narrowest->possible(), device->pcie_capability));
  }
  return findings;
}

HostFindings find_unexpected_firmware(const JudgedHost& judged) {
  HostFindings findings;
  if (judged.expected.firmware.empty()) return findings;
  const auto has_counting_port = [&](const HostDevice* device) {
    return std::any_of(judged.candidates.begin(), judged.candidates.end(),
                       [&](const DataPort& each) { return each.device == device; });
  };
  for (const HostDevice* device : judged.devices) {
    if (!has_counting_port(device) || has_expected_firmware(judged, *device)) continue;
    const Severity severity = !expected_firmware_is_for(judged, *device) ? Severity::info
                              : device->firmware                         ? Severity::critical
                                                                         : Severity::warning;
    findings.push_back(host_finding(HostRule::firmware_unexpected, severity, {device->name},
                                    {{"firmware", device->firmware, join(judged.expected.firmware, ",")}}));
  }
  return findings;
}

/// The usual version is the one that most have, or of those the newest. A VF only repeats its adapter's.
HostFindings find_mismatched_firmware(const JudgedHost& judged) {
  using Versions = std::map<std::string, std::vector<const HostDevice*>>;
  std::map<std::string, Versions> models;
  for (const HostDevice* device : judged.devices) {
    const std::string key = model_key(*device);
    if (device->firmware && !key.empty() && !judged.is_optional(*device) &&
        !expected_firmware_is_for(judged, *device))
      models[key][*device->firmware].push_back(device);
  }
  HostFindings findings;
  for (const auto& [key, versions] : models) {
    const auto usual = std::max_element(versions.begin(), versions.end(), [](const auto& a, const auto& b) {
      return a.second.size() != b.second.size() ? a.second.size() < b.second.size()
                                                : natural_less(a.first, b.first);
    });
    for (const auto& [version, devices] : versions) {
      if (version == usual->first) continue;
      for (const HostDevice* device : devices) {
        findings.push_back(
            host_finding(HostRule::firmware_mismatch, Severity::warning, {device->name},
                         {{"firmware", version, usual->first}, {"peers", usual->second.size()}}));
      }
    }
  }
  return findings;
}

}  // namespace rdmakit
