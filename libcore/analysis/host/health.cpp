#include "analysis/host/health.hpp"

#include <algorithm>
#include <iterator>

namespace rdmakit {
namespace {

/// An end that is not there, such as an adapter that is gone, may have been of any link layer.
bool is_on_other_layer(const JudgedHost& judged, const HostEnd& end) {
  bool found = false;
  for (const DataPort& each : judged.ports) {
    if (each.port->device != end.device || (end.port && each.port->number != end.port)) continue;
    if (judged.has_expected_layer(*each.port)) return false;
    found = true;
  }
  return found;
}

}  // namespace

HostFindings judge_host(const HostSnapshot& host, const HostExpectations& expected, HostFindings changes) {
  const JudgedHost judged(host, expected);
  HostFindings findings;
  for (const auto rule : {find_absent_devices, find_too_few_ports, find_missing_rdma_devices,
                          find_degraded_pcie, find_inactive_ports, find_stuck_counters, find_slow_ports,
                          find_slot_limits, find_degraded_bonds, find_ipoib_down, find_unexpected_firmware,
                          find_mismatched_firmware, find_mismatched_mtu, find_mismatched_pfc}) {
    HostFindings found = rule(judged);
    std::move(found.begin(), found.end(), std::back_inserter(findings));
  }
  std::move(changes.begin(), changes.end(), std::back_inserter(findings));

  const auto elsewhere = [&](const std::vector<HostEnd>& ends) {
    return !ends.empty() && is_on_other_layer(judged, ends.front());
  };
  for (HostFinding& finding : findings) {
    if (elsewhere(finding.ends) && std::all_of(finding.members.begin(), finding.members.end(), elsewhere))
      finding.severity = Severity::info;
  }
  return findings;
}

}  // namespace rdmakit
