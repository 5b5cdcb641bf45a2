#include "rules/host/check.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "check/engine.hpp"
#include "rules/host/families.hpp"
#include "rules/host/observer.hpp"

namespace rdmakit {
namespace {

constexpr std::array host_families{
    &silent_ports_family,
    &missing_adapters_family,
    &inactive_ports_family,
    &port_rates_family,
    &pcie_family,
    &interfaces_family,
    &adapter_firmware_family,
    &error_counters_family,
    &ethernet_settings_family,
    &flow_control_family,
    &ethernet_errors_family,
    &modules_family,
    &addressing_family,
    &gpudirect_family,
};

/// An end that is not there, such as an adapter that is gone, may have been of any link layer.
bool is_on_other_layer(const HostFacts& facts, const Places& ends) {
  if (ends.empty()) return false;
  bool found = false;
  for (const DataPort& each : facts.ports) {
    if (each.port->device != ends[0].device() || (ends[0].port() && each.port->number != ends[0].port()))
      continue;
    if (facts.has_expected_layer(*each.port)) return false;
    found = true;
  }
  return found;
}

}  // namespace

bool HostMemory::concerns(const Fault& fault) const {
  const Places& ends = fault.lead().ends;
  return !selects || ends.empty() || std::ranges::any_of(ends, selects);
}

Rules host_rules() {
  return rules_of(host_families);
}

Findings check_host(const HostEvidence& evidence, std::span<const Acknowledgement> known, const Warn& warn,
                    const HostMemory& memory) {
  const HostFacts facts(evidence);
  Findings findings = find_all(host_families, facts);
  const auto excuse_other_layers = [&] {
    const auto is_elsewhere = [&](const Places& ends) { return is_on_other_layer(facts, ends); };
    for (Finding& finding : findings) {
      if (is_elsewhere(finding.ends) && std::ranges::all_of(finding.members, is_elsewhere))
        finding.severity = Severity::info;
    }
  };
  // The keeper of a shared book may well care for them.
  if (!memory.is_shared) excuse_other_layers();
  const auto on_unused = [&](const Acknowledgement& entry) {
    if (warn)
      warn(
          fmt::format("{}: the entry for {} matches no finding on this host", entry.origin, entry.selection));
  };
  const auto is_selected = [&](const Fault& fault) { return memory.concerns(fault); };
  std::optional<Tracking> tracking;
  if (memory.book != nullptr) {
    follow_renames(memory.book->faults, facts);
    tracking.emplace(Tracking{*memory.book,
                              host_rules(),
                              {is_selected},
                              memory.book->advance(evidence.host.time),
                              host_observer(facts, {!memory.selects, memory.is_shared})});
  }
  findings = conclude(std::move(findings),
                      {.entries = known,
                       .host = facts.whole_host,
                       .covers_info = true,
                       .on_unused = on_unused,
                       .are_unreadable = memory.keeps_acknowledgements},
                      {}, tracking ? &*tracking : nullptr);
  if (memory.is_shared) excuse_other_layers();
  return findings;
}

}  // namespace rdmakit
