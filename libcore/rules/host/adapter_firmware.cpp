#include <algorithm>
#include <map>

#include "analysis/consensus.hpp"
#include "rules/host/draining.hpp"
#include "rules/host/families.hpp"

namespace rdmakit {

// Firmware that is not the expected one, or not that of the adapter's kind.
namespace {

Sentences word_unexpected_firmware(const Finding& finding) {
  const Measurement& firmware = finding.measured("firmware");
  return {fmt::format("Its firmware is {}, and {} is expected.",
                      firmware.value.absent() ? "unknown" : firmware.value.text(), firmware.limit.text())};
}

constexpr Rule firmware_unexpected_rule{
    .name = "firmware_unexpected",
    .kind = FindingKind::config,
    .fires =
        "An adapter's firmware does not match --expect-firmware. It is critical, a warning if the firmware "
        "is unknown, or info if the adapters that do match have another kind of chip.",
    .matters = "The host has missed an update, or has not been restarted since.",
    .advice = "Install the expected firmware. A new one runs only after a reset or reboot.",
    .word = word_unexpected_firmware,
    .drains = is_critical,
    .needs = Needs::expectations,
};

Sentences word_mismatched_firmware(const Finding& finding) {
  const Measurement& firmware = finding.measured("firmware");
  return {fmt::format("Its firmware is {}, but it is {} on {}.", firmware.value.text(), firmware.limit.text(),
                      counted(finding.measured("peers").count(), "identical adapter"))};
}

constexpr Rule firmware_mismatch_rule{
    .name = "firmware_mismatch",
    .kind = FindingKind::config,
    .fires = "An adapter's firmware differs from that of most identical adapters.",
    .matters = "An update has missed it, so it may behave differently.",
    .advice = "Put the same firmware on all of them. A new one runs only after a reset or reboot.",
    .word = word_mismatched_firmware,
    .drains = never,
};

bool has_expected_firmware(const HostFacts& facts, const HostDevice& device) {
  const auto& versions = facts.expected.firmware;
  return device.firmware && std::any_of(versions.begin(), versions.end(), [&](const std::string& version) {
           return glob_matches(version, *device.firmware);
         });
}

/// Each kind of chip has a series of versions of its own, so a version that fits one says nothing of another.
bool expected_firmware_is_for(const HostFacts& facts, const HostDevice& device) {
  bool fits_another_chip = false;
  for (const HostDevice* other : facts.devices) {
    if (!has_expected_firmware(facts, *other)) continue;
    if (other->driver == device.driver && other->model == device.model && other->pci_id == device.pci_id)
      return true;
    fits_another_chip = true;
  }
  return !facts.expected.firmware.empty() && !fits_another_chip;
}

void add_unexpected_firmware(const HostFacts& facts, Findings& findings) {
  if (facts.expected.firmware.empty()) return;
  for (const HostDevice* device : facts.devices) {
    const bool could_count = std::ranges::count(facts.candidates, device, &DataPort::device) > 0;
    if (!could_count || has_expected_firmware(facts, *device)) continue;
    const Severity severity = !expected_firmware_is_for(facts, *device) ? Severity::info
                              : device->firmware                        ? Severity::critical
                                                                        : Severity::warning;
    findings.push_back(finding_at(firmware_unexpected_rule, severity, facts.place(*device),
                                  {{"firmware", device->firmware, join(facts.expected.firmware, ",")}}));
  }
}

struct IsOlder {
  bool operator()(const std::string& a, const std::string& b) const { return natural_less(a, b); }
};

/// A VF only repeats its adapter's.
void add_mismatched_firmware(const HostFacts& facts, Findings& findings) {
  std::map<std::string, std::vector<const HostDevice*>> models;
  for (const HostDevice* device : facts.devices) {
    const std::string key = model_key(*device);
    if (device->firmware && !key.empty() && !facts.is_optional(*device) &&
        !expected_firmware_is_for(facts, *device))
      models[key].push_back(device);
  }
  for (auto& [key, devices] : models) {
    Consensus<std::string, IsOlder> versions;
    for (const HostDevice* device : devices) versions.add(device->firmware);
    std::ranges::stable_sort(devices, {}, &HostDevice::firmware);
    for (const HostDevice* device : devices) {
      if (device->firmware == versions.usual()) continue;
      findings.push_back(
          finding_at(firmware_mismatch_rule, Severity::warning, facts.place(*device),
                     {{"firmware", device->firmware, versions.usual()}, {"peers", versions.agreeing()}}));
    }
  }
}

Findings find_firmware_faults(const HostFacts& facts) {
  Findings findings;
  add_unexpected_firmware(facts, findings);
  add_mismatched_firmware(facts, findings);
  return findings;
}

}  // namespace

const HostFamily adapter_firmware_family{{&firmware_unexpected_rule, &firmware_mismatch_rule},
                                         find_firmware_faults};

}  // namespace rdmakit
