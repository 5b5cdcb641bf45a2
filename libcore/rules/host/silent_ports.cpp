#include "rules/host/families.hpp"

namespace rdmakit {

// Ports whose adapter does not say what state they are in.
namespace {

constexpr Rule port_silent_rule{
    .name = "port_silent",
    .kind = FindingKind::unreachable,
    .fires = "A port's state cannot be read. It is critical.",
    .matters = "The adapter's firmware may have stopped answering.",
    .advice = "Look in the kernel log for firmware errors; the adapter may need a reset.",
    .word = [](const Finding&) { return Sentences{"The port's state cannot be read."}; },
};

Findings find_silent_ports(const HostFacts& facts) {
  Findings findings;
  for (const DataPort& each : facts.ports) {
    const HostPort& port = *each.port;
    if (port.state() != PortState::unknown || facts.is_optional(*each.device)) continue;
    findings.push_back(
        finding_at(port_silent_rule, Severity::critical, facts.place(each),
                   {{"state", port.state_code ? Value(to_string(port.state())) : Value(), "active"},
                    {"link_layer", port.link_layer}}));
  }
  return findings;
}

}  // namespace

const HostFamily silent_ports_family{{&port_silent_rule}, find_silent_ports};

}  // namespace rdmakit
