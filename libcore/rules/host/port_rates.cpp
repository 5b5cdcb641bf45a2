#include <set>

#include "rules/host/families.hpp"

namespace rdmakit {

// Active ports that are slower than they should be.
namespace {

Sentences word_slow_port(const Finding& finding) {
  const Measurement& gbps = finding.measured("gbps");
  return {fmt::format("It runs at {} Gb/s, and {} are expected.", gbps.value.text(), gbps.limit.text())};
}

constexpr Rule slow_port_rule{
    .name = "slow_port",
    .kind = FindingKind::degraded,
    .fires =
        "An active data port is slower than --expect-rate, and is not on the front-end network. It is "
        "critical.",
    .matters = "A job that spans hosts runs at the pace of its slowest link.",
    .advice = "Reseat the cable, and check that it and the switch port are made for the full rate.",
    .word = word_slow_port,
    .needs = Needs::expectations,
};

Sentences word_slower_than_peers(const Finding& finding) {
  const Measurement& peer = finding.measured("peer_gbps");
  return {fmt::format("It runs at {} Gb/s, while the identical {} runs at {}.",
                      finding.measured("gbps").value.text(), peer.at.text(), peer.value.text())};
}

constexpr Rule slower_than_peers_rule{
    .name = "slower_than_peers",
    .kind = FindingKind::degraded,
    .fires = "A port is slower than a port of an identical adapter with the same link layer.",
    .method = "Adapters are identical if they have the same driver, board, model, PCI id and subsystem id.",
    .matters = "Its link has probably lost lanes, or has come up at a lower speed.",
    .advice = "Reseat the cable, and check that it and the switch port are made for the full rate.",
    .word = word_slower_than_peers,
};

Sentences word_front_end(const Finding& finding) {
  const Measurement& gbps = finding.measured("gbps");
  return {
      fmt::format("This Ethernet port runs at {} Gb/s. Other adapters reach the expected {}, so it is "
                  "assumed to be on the front-end network.",
                  gbps.value.text(), gbps.limit.text())};
}

constexpr Rule front_end_rule{
    .name = "front_end",
    .kind = FindingKind::degraded,
    .fires =
        "An Ethernet port is slower than --expect-rate, and so are all identical adapters, while InfiniBand "
        "ports or another model reach that rate. It is info. A port that is asked for by name is never one.",
    .matters =
        "It is assumed to be on the front-end network, for logins and storage, which is slower by design.",
    .advice = "Nothing, unless jobs are meant to use it. Then check it by name, with its own --expect-rate.",
    .word = word_front_end,
    .drains = never,
};

Sentences word_unknown_rate(const Finding& finding) {
  return {fmt::format("Its driver does not report its true rate, and {} Gb/s are expected.",
                      finding.measured("gbps").limit.text())};
}

constexpr Rule rate_unknown_rule{
    .name = "rate_unknown",
    .kind = FindingKind::degraded,
    .fires =
        "A port's rate is unknown, so --expect-rate cannot be checked. It is info if the driver never "
        "reports the true rate.",
    .matters = "The port may be slow without anybody noticing.",
    .advice =
        "Compare with ethtool or the switch's view of the port, and look in the kernel log for firmware "
        "errors.",
    .word = word_unknown_rate,
    .drains = never,
    .needs = Needs::expectations,
};

/// A VF runs at its adapter's rate, so a slow link is told once, not once more for each of its VFs.
std::vector<DataPort> ports_with_own_rate(const HostFacts& facts) {
  std::set<std::optional<std::string>> adapters;
  for (const HostDevice* device : facts.devices) {
    if (!device->is_virtual() && device->pci_address) adapters.insert(device->pci_address);
  }
  std::vector<DataPort> ports = facts.ports;
  std::erase_if(ports, [&](const DataPort& each) {
    return !each.port->active() ||
           (facts.is_optional(*each.device) && adapters.contains(each.device->parent_pci_address));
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

std::optional<Finding> judge_rate(const HostFacts& facts, const DataPort& port, const DataPort& fastest) {
  const auto gbps = port.port->gbps();
  const auto finding = [&](const Rule& rule, Severity severity, std::optional<double> limit) {
    return finding_at(rule, severity, facts.place(port), {{"gbps", gbps, limit}});
  };
  const auto expected = facts.has_expected_layer(*port.port) ? facts.expected.gbps : std::nullopt;
  const bool too_slow = expected && facts.is_too_slow(port);
  if (too_slow && !facts.is_front_end(port)) return finding(slow_port_rule, Severity::critical, expected);
  if (fastest.port != port.port)
    return finding(slower_than_peers_rule, Severity::warning, fastest.port->gbps())
        .measure(facts.place(fastest), "peer_gbps", fastest.port->gbps());
  if (too_slow) return finding(front_end_rule, Severity::info, expected);
  if (gbps >= expected) return std::nullopt;
  const bool should_tell = port.port->rate_trust == RateTrust::exact;
  return finding(rate_unknown_rule, should_tell ? Severity::warning : Severity::info, expected);
}

Findings find_slow_ports(const HostFacts& facts) {
  Findings findings;
  const std::vector<DataPort> ports = ports_with_own_rate(facts);
  for (const DataPort& port : ports) {
    if (auto finding = judge_rate(facts, port, fastest_identical(port, ports)))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace

const HostFamily port_rates_family{
    {&slow_port_rule, &slower_than_peers_rule, &front_end_rule, &rate_unknown_rule}, find_slow_ports};

}  // namespace rdmakit
