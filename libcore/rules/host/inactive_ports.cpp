#include "analysis/consensus.hpp"
#include "model/host/traffic.hpp"
#include "rules/host/families.hpp"

namespace rdmakit {

// Data ports that are not active.
namespace {

struct InactivePort {
  bool is_ethernet = false;
  bool is_spare = false;
  bool seems_uncabled = false;
};

std::string spare_sentence(const Finding& finding) {
  return finding.detail_as<InactivePort>().is_spare ? " Enough others are active, so it may be unused." : "";
}

Sentences word_down_port(const Finding& finding) {
  if (!finding.detail_as<InactivePort>().is_ethernet)
    return {"The port is down: it has found no link partner." + spare_sentence(finding)};
  if (finding.detail_as<InactivePort>().seems_uncabled)
    return {"The port is down, and nothing shows that it was ever in use.",
            "Nothing, if it has no cable. If it should be up, give --expect-ports."};
  return {"The port is down." + spare_sentence(finding),
          "Check that its interface is up, then the cable and the switch port. If it is unused, --exclude "
          "it, or leave it out of the count of --expect-ports."};
}

constexpr Rule port_down_rule{
    .name = "port_down",
    .kind = FindingKind::physical,
    .fires =
        "A data port has no link. It is critical, or info if the host meets --expect-ports without it. An "
        "Ethernet port is also info if it has never been seen up, while another port is, and its identical "
        "ports do not suggest that it should be.",
    .method =
        "An Ethernet port is in use if you name it, if it is in a bond, or if it has had a link since the "
        "boot or at an earlier check. One active identical port on another card shows that too, but if its "
        "own card has two ports, most must be active.\n"
        "With --expect-ports, a port is spare once one link layer has that many active ports without it. A "
        "slower model on the same link layer does not count in its place. If the host has that many "
        "InfiniBand ports, Ethernet ports cannot make one of them spare. A front-end port is also spare once "
        "both link layers together have enough.\n"
        "A VF or a subfunction that is not active is no fault, unless you name it. Inside a virtual machine, "
        "a VF is checked like any adapter, except for its PCIe link, which the hypervisor invents.",
    .matters = "The port carries no traffic. A port that was never cabled looks just the same.",
    .advice =
        "Check the cable and the switch port. If it is unused, --exclude it, or leave it out of the count of "
        "--expect-ports.",
    .word = word_down_port,
    .cause = Cause::damage,
};

constexpr Rule port_disabled_rule{
    .name = "port_disabled",
    .kind = FindingKind::config,
    .fires =
        "An InfiniBand port is disabled. It is critical, or info if the host meets --expect-ports without "
        "it.",
    .matters = "Somebody has turned it off, or the adapter has, to protect itself from a bad transceiver.",
    .advice =
        "Look in the kernel log for a transceiver fault, or enable the port. If it is unused, --exclude it.",
    .word =
        [](const Finding& finding) {
          return Sentences{"The port is down and disabled." + spare_sentence(finding)};
        },
};

constexpr Rule no_subnet_manager_rule{
    .name = "no_subnet_manager",
    .kind = FindingKind::config,
    .fires = "A port has a link, but no subnet manager has activated it. It is critical.",
    .matters = "A port carries no traffic until the subnet manager has given it an address.",
    .advice = "Check that a subnet manager is running, and look in its log for this port.",
    .word =
        [](const Finding&) {
          return Sentences{"The link is up, but no subnet manager has made the port active."};
        },
};

const Rule& why_inactive(const HostPort& port) {
  if (port.state() != PortState::down) return no_subnet_manager_rule;
  // mlx5 calls every Ethernet port that is down disabled.
  return port.physical_state() == PhysicalState::disabled && !port.is_ethernet() ? port_disabled_rule
                                                                                 : port_down_rule;
}

/// One port of a card with two is often left free, but seldom the only port of a card.
bool should_be_up_like_its_peers(const HostFacts& facts, const DataPort& port) {
  const auto card_of = [](const DataPort& each) {
    const std::string address = each.device->pci_address.value_or(each.device->name);
    return address.substr(0, address.rfind('.'));
  };
  Consensus<bool> are_active;
  bool shares_its_card = false;
  for (const DataPort& other : facts.ports) {
    if (!are_identical(port, other)) continue;
    are_active.add(other.port->active());
    shares_its_card = shares_its_card || (other.port != port.port && card_of(other) == card_of(port));
  }
  const size_t active = are_active.count_of(true);
  return active > (shares_its_card ? are_active.count_of(false) : 0);
}

bool seems_uncabled(const HostFacts& facts, const DataPort& port) {
  const HostExpectations& expected = facts.expected;
  if (!port.port->is_ethernet() || port.port->had_link == true || port.port->bond ||
      facts.is_named(*port.device) || traffic_total(port.port->counters, Traffic::rx_packets) > 0U ||
      facts.counted.size() < expected.ports.value_or(1))
    return false;
  const BaselineEntry* then = facts.earlier.find_of_any_boot(facts.entry_of(port));
  return (then == nullptr || !then->was_active) && !should_be_up_like_its_peers(facts, port);
}

Findings find_inactive_ports(const HostFacts& facts) {
  Findings findings;
  for (const DataPort& each : facts.ports) {
    const HostPort& port = *each.port;
    if (port.active() || port.state() == PortState::unknown || facts.is_optional(*each.device)) continue;
    const bool is_spare = port.state() == PortState::down && facts.is_spare(each);
    const bool is_uncabled = port.state() == PortState::down && !is_spare && seems_uncabled(facts, each);
    Finding finding = finding_at(
        why_inactive(port), is_spare || is_uncabled ? Severity::info : Severity::critical, facts.place(each),
        {{"state", to_string(port.state()), "active"}, {"link_layer", port.link_layer}});
    if (is_spare) finding.measure(facts.whole_host, "ports", facts.counted.size(), facts.expected.ports);
    finding.detail = InactivePort{port.is_ethernet(), is_spare, is_uncabled};
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace

const HostFamily inactive_ports_family{{&port_down_rule, &port_disabled_rule, &no_subnet_manager_rule},
                                       find_inactive_ports};

}  // namespace rdmakit
