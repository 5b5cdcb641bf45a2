#pragma once

#include "analysis/host/judged_host.hpp"

/// The rules on the host as it is now. Each is pure, and knows nothing of the others.
namespace rdmakit {

HostFindings find_absent_devices(const JudgedHost& judged);
HostFindings find_too_few_ports(const JudgedHost& judged);
/// port_silent, port_down, port_disabled and no_subnet_manager.
HostFindings find_inactive_ports(const JudgedHost& judged);
/// slow_port, slower_than_peers, front_end and rate_unknown.
HostFindings find_slow_ports(const JudgedHost& judged);
HostFindings find_stuck_counters(const JudgedHost& judged);

HostFindings find_missing_rdma_devices(const JudgedHost& judged);
HostFindings find_degraded_pcie(const JudgedHost& judged);
HostFindings find_slot_limits(const JudgedHost& judged);
HostFindings find_unexpected_firmware(const JudgedHost& judged);
HostFindings find_mismatched_firmware(const JudgedHost& judged);

HostFindings find_degraded_bonds(const JudgedHost& judged);
HostFindings find_ipoib_down(const JudgedHost& judged);
HostFindings find_mismatched_mtu(const JudgedHost& judged);
HostFindings find_mismatched_pfc(const JudgedHost& judged);

/// Runs them all, adds the `changes` since an earlier check, and makes info of whatever concerns only another
/// link layer than the expected one. Needs the inventory and surroundings. The findings are not ranked.
HostFindings judge_host(const HostSnapshot& host, const HostExpectations& expected,
                        HostFindings changes = {});

}  // namespace rdmakit
