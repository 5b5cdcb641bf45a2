#include "analysis/host/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Why a port carries no traffic.
struct PortTrouble {
  FindingKind kind;
  std::string_view evidence;
  std::string_view advice;
};

PortTrouble diagnose_inactive(const HostPort& port) {
  if (port.state() == PortState::unknown) {
    return {FindingKind::unreachable, "The port does not tell its state.",
            "Look in the kernel log for firmware errors; the adapter may need a reset."};
  }
  if (port.state() != PortState::down) {
    return {FindingKind::config, "The link is up, but no subnet manager has made the port active.",
            "Check that a subnet manager is running, and look in its log for this port."};
  }
  if (port.link_layer == "Ethernet") {
    return {
        FindingKind::physical, "The port is down.",
        "Check that its interface is up, then the cable and the switch port. If it is unused, --exclude it."};
  }
  if (port.physical_state() == PhysicalState::disabled) {
    return {
        FindingKind::config, "The port is down and disabled.",
        "Look in the kernel log for a transceiver fault, or enable the port. If it is unused, --exclude it."};
  }
  return {FindingKind::physical, "The port is down: it has found no link partner.",
          "Check the cable and the switch port. If it is unused, --exclude it."};
}

/// The same for identical adapters; empty where nothing says what the adapter is.
std::string model_key(const HostDevice& device) {
  if (!device.board && !device.model && !device.pci_id) return {};
  return fmt::format("{}\n{}\n{}\n{}\n{}", device.driver.value_or(""), device.board.value_or(""),
                     device.model.value_or(""), device.pci_id.value_or(""), device.is_virtual());
}

template <class Number>
bool falls_short(const std::optional<Number>& actual, const std::optional<Number>& possible) {
  return actual && possible && *actual < *possible;
}

class HostJudge {
 public:
  HostJudge(const HostSnapshot& host, const HostExpectations& expected) : host_(host), expected_(expected) {}

  std::vector<Finding> judge() && {
    for (const std::string& pattern : expected_.absent) judge_absent(pattern);
    judge_port_count();
    for (const HostDevice& device : host_.devices) {
      judge_pcie(device);
      judge_saturation(device.counters, host_end(device.name, {}));
      for (const HostPort& port : device.ports) {
        if (!port.active() && is_optional(device)) continue;
        if (!port.active()) judge_inactive(port);
        judge_saturation(port.counters, host_end(port.device, port.number));
      }
    }
    judge_rates();
    judge_firmware();
    return std::move(findings_);
  }

 private:
  bool is_optional(const HostDevice& device) const {
    return device.is_virtual() && !expected_.named_devices.contains(device.name);
  }

  void judge_absent(const std::string& pattern) {
    const size_t slash = pattern.find('/');
    const auto port =
        slash == std::string::npos ? std::nullopt : parse_integer<unsigned>(pattern.substr(slash + 1));
    findings_.push_back({FindingKind::missing,
                         Severity::critical,
                         {host_end(port ? pattern.substr(0, slash) : pattern, port)},
                         "There is no such device or port.",
                         "Look for the adapter with lspci, and for its driver's errors in the kernel log."});
  }

  /// VFs do not stand in for a lost adapter, unless they are all that this host or container has.
  void judge_port_count() {
    if (!expected_.ports) return;
    const auto optional = [&](const HostDevice& device) { return is_optional(device); };
    const bool only_optional = std::all_of(host_.devices.begin(), host_.devices.end(), optional);
    size_t present = 0;
    size_t active = 0;
    for (const HostDevice& device : host_.devices) {
      if (optional(device) && !only_optional) continue;
      present += device.ports.size();
      for (const HostPort& port : device.ports) active += port.active() ? 1U : 0U;
    }
    if (active >= *expected_.ports) return;
    findings_.push_back(
        {FindingKind::missing,
         Severity::critical,
         {},
         fmt::format("Expected {}, and found {} among {}.", counted(*expected_.ports, "active port"), active,
                     counted(present, "port")),
         present < *expected_.ports
             ? "An adapter is gone. Look for it with lspci, and for its driver's errors in the kernel log."
             : "Bring up the ports that are not active."});
  }

  void judge_inactive(const HostPort& port) {
    const PortTrouble trouble = diagnose_inactive(port);
    findings_.push_back({trouble.kind,
                         Severity::critical,
                         {host_end(port.device, port.number)},
                         std::string(trouble.evidence),
                         std::string(trouble.advice)});
  }

  void judge_pcie(const HostDevice& device) {
    if (!device.pcie_downgraded()) return;
    const bool narrow = falls_short(device.pcie.width, device.pcie_capability.width);
    findings_.push_back(
        {FindingKind::degraded,
         Severity::warning,
         {host_end(device.name, {})},
         fmt::format("Its PCIe link runs at {}, and the adapter can do {}.", to_string(device.pcie),
                     to_string(device.pcie_capability)),
         narrow ? "Reseat the adapter and its riser, and check how many lanes the slot has."
                : "Check the slot's generation and its BIOS settings, then reseat the adapter."});
  }

  /// A stuck traffic or wait counter is common on a sound port. A stuck fault counter hides new faults.
  void judge_saturation(const Counters& counters, FindingEnd end) {
    std::vector<std::string> stuck;
    bool hides_faults = false;
    for (const Counter& counter : counters) {
      if (!counter.saturated) continue;
      stuck.push_back(fmt::format("{} ({})", counter.name, with_commas(counter.value)));
      hides_faults = hides_faults || is_fault(counter.symptom());
    }
    if (stuck.empty()) return;
    findings_.push_back(
        {FindingKind::saturated,
         hides_faults ? Severity::warning : Severity::info,
         {std::move(end)},
         fmt::format("Stuck at the largest value, and no longer counting: {}.", join(stuck, ", ")),
         "Clear the port's counters with ibfabricerr reset, then see whether they rise again."});
  }

  void judge_rates() {
    const auto peers_key = [](const HostDevice& device, const HostPort& port) {
      return std::pair(model_key(device), port.link_layer);
    };
    std::map<std::pair<std::string, std::optional<std::string>>, const HostPort*> fastest;
    for_each_active_port([&](const HostDevice& device, const HostPort& port) {
      const HostPort*& best = fastest[peers_key(device, port)];
      if (best == nullptr || port.gbps() > best->gbps()) best = &port;
    });
    for_each_active_port([&](const HostDevice& device, const HostPort& port) {
      const auto key = peers_key(device, port);
      judge_rate(port, key.first.empty() ? port : *fastest[key]);
    });
  }

  /// A VF runs at its adapter's rate, so a slow link is told once, not once more for each of its VFs.
  template <class Visit>
  void for_each_active_port(const Visit& visit) const {
    std::set<std::optional<std::string>> adapters;
    for (const HostDevice& device : host_.devices) {
      if (!device.is_virtual() && device.pci_address) adapters.insert(device.pci_address);
    }
    for (const HostDevice& device : host_.devices) {
      if (is_optional(device) && adapters.contains(device.parent_pci_address)) continue;
      for (const HostPort& port : device.ports) {
        if (port.active()) visit(device, port);
      }
    }
  }

  void judge_rate(const HostPort& port, const HostPort& fastest) {
    const auto add = [&](Severity severity, std::string evidence) {
      findings_.push_back(
          {FindingKind::degraded,
           severity,
           {host_end(port.device, port.number)},
           std::move(evidence),
           "Reseat the cable, and check that it and the switch port are made for the full rate."});
    };
    const double gbps = port.gbps().value_or(0);
    if (falls_short(port.gbps(), expected_.gbps)) {
      add(Severity::critical,
          fmt::format("It runs at {} Gb/s, and {} are expected.", gbps, expected_.gbps.value_or(0)));
    } else if (falls_short(port.gbps(), fastest.gbps())) {
      add(Severity::warning, fmt::format("It runs at {} Gb/s, while the identical {} runs at {}.", gbps,
                                         fastest.label(), fastest.gbps().value_or(0)));
    } else if (expected_.gbps && !port.gbps()) {
      add(Severity::warning,
          fmt::format("It does not tell its rate, and {} Gb/s are expected.", *expected_.gbps));
    }
  }

  /// The usual version is the one that most have, or of those the newest. A VF only repeats its adapter's.
  void judge_firmware() {
    using Versions = std::map<std::string, std::vector<const HostDevice*>>;
    std::map<std::string, Versions> models;
    for (const HostDevice& device : host_.devices) {
      const std::string key = model_key(device);
      if (device.firmware && !key.empty() && !is_optional(device))
        models[key][*device.firmware].push_back(&device);
    }
    for (const auto& [key, versions] : models) {
      const auto usual = std::max_element(versions.begin(), versions.end(), [](const auto& a, const auto& b) {
        return a.second.size() != b.second.size() ? a.second.size() < b.second.size()
                                                  : natural_less(a.first, b.first);
      });
      for (const auto& [version, devices] : versions) {
        if (version == usual->first) continue;
        for (const HostDevice* device : devices) {
          findings_.push_back(
              {FindingKind::config,
               Severity::warning,
               {host_end(device->name, {})},
               fmt::format("Its firmware is {}, against {} on {}.", version, usual->first,
                           counted(usual->second.size(), "identical adapter")),
               "Put the same firmware on all of them. A new one runs only after a reset or reboot."});
        }
      }
    }
  }

  const HostSnapshot& host_;
  const HostExpectations& expected_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> judge_host(const HostSnapshot& host, const HostExpectations& expected) {
  return HostJudge(host, expected).judge();
}

FindingEnd host_end(const std::string& device, std::optional<unsigned> port) {
  return {port ? fmt::format("{}/{}", device, *port) : device, {{"device", device}, {"port", port}}};
}

}  // namespace rdmakit
