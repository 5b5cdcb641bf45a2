#pragma once

#include "analysis/host/facts.hpp"
#include "base/text.hpp"
#include "check/family.hpp"

namespace rdmakit {

using HostFamily = Family<HostFacts>;

// Each is in the file of its name.
extern const HostFamily silent_ports_family;
extern const HostFamily missing_adapters_family;
extern const HostFamily inactive_ports_family;
extern const HostFamily port_rates_family;
extern const HostFamily pcie_family;
extern const HostFamily interfaces_family;
extern const HostFamily adapter_firmware_family;
extern const HostFamily error_counters_family;
extern const HostFamily ethernet_settings_family;
extern const HostFamily flow_control_family;
extern const HostFamily ethernet_errors_family;
extern const HostFamily modules_family;
extern const HostFamily addressing_family;
extern const HostFamily gpudirect_family;

/// That of timeouts, and of packets that were lost on the way.
const Rule& rule_of_losses();

}  // namespace rdmakit
