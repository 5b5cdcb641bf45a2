#include <algorithm>

#include "analysis/host/health.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

HostRule why_inactive(const HostPort& port) {
  if (port.state() == PortState::unknown) return HostRule::port_silent;
  if (port.state() != PortState::down) return HostRule::no_subnet_manager;
  // mlx5 calls every Ethernet port that is down disabled.
  const bool disabled = port.physical_state() == PhysicalState::disabled && !port.is_ethernet();
  return disabled ? HostRule::port_disabled : HostRule::port_down;
}

/// A VF runs at its adapter's rate, so a slow link is told once, not once more for each of its VFs.
std::vector<DataPort> ports_with_own_rate(const JudgedHost& judged) {
  std::set<std::optional<std::string>> adapters;
  for (const HostDevice* device : judged.devices) {
    if (!device->is_virtual() && device->pci_address) adapters.insert(device->pci_address);
  }
  std::vector<DataPort> ports = judged.ports;
  std::erase_if(ports, [&](const DataPort& each) {
    return !each.port->active() ||
           (judged.is_optional(*each.device) && adapters.contains(each.device->parent_pci_address));
  });
  return ports;
}

const DataPort& fastest_identical(const DataPort& port, const std::vector<DataPort>& ports) {
  const DataPort* fastest = &port;
  if (!port.exact_gbps() || model_key(*port.device).empty()) return port;
  for (const DataPort& other : ports) {
    if (other.exact_gbps() > fastest->exact_gbps() && are_identical(port, other)) fastest = &other;
  }
  return *fastest;
}

std::optional<HostFinding> judge_rate(const JudgedHost& judged, const DataPort& port,
                                      const DataPort& fastest) {
  const auto gbps = port.port->gbps();
  const auto finding = [&](HostRule rule, Severity severity, std::optional<double> limit) {
    return host_finding(rule, severity, port.end(), {{"gbps", gbps, limit}});
  };
  const auto expected = judged.has_expected_layer(*port.port) ? judged.expected.gbps : std::nullopt;
  const bool too_slow = expected && judged.is_too_slow(port);
  if (too_slow && !judged.is_front_end(port))
    return finding(HostRule::slow_port, Severity::critical, expected);
  if (fastest.port != port.port) {
    HostFinding slower = finding(HostRule::slower_than_peers, Severity::warning, fastest.port->gbps());
    slower.measurements.push_back({fastest.end(), "peer_gbps", fastest.port->gbps()});
    return slower;
  }
  if (too_slow) return finding(HostRule::front_end, Severity::info, expected);
  if (gbps >= expected) return std::nullopt;
  const bool should_tell = port.port->rate_trust == RateTrust::exact;
  return finding(HostRule::rate_unknown, should_tell ? Severity::warning : Severity::info, expected);
}

/// A stuck traffic or wait counter is common on a sound port. A stuck fault counter hides new faults.
void add_stuck_counters(const Counters& counters, const HostEnd& end, HostFindings& findings) {
  HostFinding finding = host_finding(HostRule::counter_stuck, Severity::info, end);
  for (const Counter& counter : counters) {
    if (!counter.saturated) continue;
    finding.measurements.push_back({.at = end,
                                    .name = counter.name,
                                    .value = counter.value,
                                    .counter = counter.info,
                                    .is_total = true,
                                    .is_lower_bound = true});
    if (is_fault(counter.symptom())) finding.severity = Severity::warning;
  }
  if (!finding.measurements.empty()) findings.push_back(std::move(finding));
}

}  // namespace

HostFindings find_absent_devices(const JudgedHost& judged) {
  HostFindings findings;
  for (const std::string& pattern : judged.expected.absent) {
    const size_t slash = pattern.find('/');
    const auto port =
        slash == std::string::npos ? std::nullopt : parse_integer<unsigned>(pattern.substr(slash + 1));
    findings.push_back(host_finding(HostRule::device_absent, Severity::critical,
                                    {port ? pattern.substr(0, slash) : pattern, port}));
  }
  return findings;
}

HostFindings find_too_few_ports(const JudgedHost& judged) {
  const HostExpectations& expected = judged.expected;
  // Any other expectation needs a port to be met by. If that port is slow, it has a finding of its own.
  const bool implied = expected.gbps || expected.link_layer || !expected.firmware.empty();
  const unsigned wanted = expected.ports.value_or(implied ? 1 : 0);
  HostFinding finding{&describe(HostRule::too_few_ports), Severity::critical};
  size_t found = 0;
  for (const DataPort& each : judged.candidates) {
    if (each.port->active() && !(expected.ports && judged.is_too_slow(each))) {
      ++found;
    } else if (!judged.is_front_end(each)) {
      finding.members.push_back({each.end()});
    }
  }
  if (found >= wanted) return {};
  finding.measurements = {{{}, "ports", found, wanted}};
  if (expected.ports && expected.gbps) finding.measurements.push_back({{}, "gbps", {}, expected.gbps});
  if (expected.link_layer) finding.measurements.push_back({{}, "link_layer", {}, expected.link_layer});
  return {finding};
}

HostFindings find_inactive_ports(const JudgedHost& judged) {
  HostFindings findings;
  for (const DataPort& each : judged.ports) {
    const HostPort& port = *each.port;
    if (port.active() || judged.is_optional(*each.device)) continue;
    HostFinding finding =
        host_finding(why_inactive(port), Severity::critical, each.end(),
                     {{"state", port.state_code ? Value(to_string(port.state())) : Value(), "active"},
                      {"link_layer", port.link_layer}});
    if (port.state() == PortState::down && judged.is_spare(each)) {
      finding.severity = Severity::info;
      finding.measurements.push_back({{}, "ports", judged.counted.size(), judged.expected.ports});
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

HostFindings find_slow_ports(const JudgedHost& judged) {
  HostFindings findings;
  const std::vector<DataPort> ports = ports_with_own_rate(judged);
  for (const DataPort& port : ports) {
    if (auto finding = judge_rate(judged, port, fastest_identical(port, ports)))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

HostFindings find_stuck_counters(const JudgedHost& judged) {
  HostFindings findings;
  for (const HostDevice* device : judged.devices)
    add_stuck_counters(device->counters, {device->name}, findings);
  for (const DataPort& each : judged.ports) {
    if (each.port->active() || !judged.is_optional(*each.device))
      add_stuck_counters(each.port->counters, each.end(), findings);
  }
  return findings;
}

}  // namespace rdmakit
