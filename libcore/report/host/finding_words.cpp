#include "report/host/finding_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "report/host/measured.hpp"

namespace rdmakit {
namespace {

Sentences word_port_count(const HostFinding& finding, const Measured& measured) {
  const std::string layer = measured.limit("link_layer");
  const std::string gbps = measured.limit("gbps");
  const uint64_t wanted = measured.count_limit("ports");
  const bool adapter_is_gone = measured.count("ports") + finding.members.size() < wanted;
  return {
      fmt::format("Expected {}{}, and found {}.{}",
                  counted(wanted, layer.empty() ? "active port" : "active " + layer + " port"),
                  gbps.empty() ? "" : " of " + gbps + " Gb/s", measured.count("ports"),
                  finding.members.empty() ? "" : " Not counted: " + members_text(finding) + "."),
      adapter_is_gone
          ? "An adapter is missing. Look for it with lspci, and for its driver's errors in the kernel log."
          : "Repair the ports that were not counted."};
}

Sentences word_down_port(const HostFinding& finding, const Measured& measured) {
  const bool ethernet = measured.text("link_layer") == "Ethernet";
  Sentences words{rule_of(finding) == HostRule::port_disabled ? "The port is down and disabled."
                  : ethernet                                  ? "The port is down."
                             : "The port is down: it has found no link partner."};
  if (!measured["ports"].value.absent()) words.evidence += " Enough others are active, so it may be unused.";
  if (ethernet) {
    words.advice =
        "Check that its interface is up, then the cable and the switch port. If it is unused, "
        "--exclude it, or leave it out of the count of --expect-ports.";
  }
  return words;
}

Sentences word_bare_adapter(const Measured& measured) {
  const std::string driver = measured.text("driver");
  Sentences words{fmt::format(
      "This {} adapter has {}.", measured.text("adapter"),
      driver.empty() ? "no driver, and so no RDMA device" : "the driver " + driver + ", but no RDMA device")};
  if (measured.is_true("netns_exclusive")) {
    words.evidence += " Another network namespace may own it.";
    words.advice = "See with rdmans whether a container has it.";
  } else if (driver.starts_with("mlx") && driver.ends_with("_core")) {
    words.advice = fmt::format("Check that the module {}_ib is loaded. {}",
                               driver.substr(0, driver.find('_')), describe(HostRule::no_rdma_device).advice);
  }
  return words;
}

Sentences word_degraded_pcie(const HostFinding& finding, const Measured& measured) {
  const PcieLink link = measured.pcie(&HostMeasurement::value);
  const PcieLink possible = measured.pcie(&HostMeasurement::limit);
  const std::string bridge = measured.text("pcie_bridge");
  if (measured.count("pcie_hop") > 0) {
    return {
        fmt::format(
            "The PCIe link from the switch {} up to {} runs at {}, and both ends can do {}. Behind it: {}.",
            measured.text("pcie_device"), bridge, to_string(link), to_string(possible),
            members_text(finding)),
        "The fault is above the adapter. Check the riser or cable of that PCIe switch, and the BIOS "
        "settings."};
  }
  return {fmt::format("Its PCIe link{} runs at {} instead of {}.", bridge.empty() ? "" : " to " + bridge,
                      to_string(link), to_string(possible)),
          link.is_narrower_than(possible)
              ? "Reseat the adapter and its riser, and check how many lanes the slot has."
              : "Check the slot's generation and its BIOS settings, then reseat the adapter."};
}

Sentences word_slot_limit(const Measured& measured) {
  const std::string where = measured.count("pcie_hop") == 0
                                ? fmt::format("Its slot, {},", measured.text("pcie_bridge"))
                                : fmt::format("The PCIe link from the switch {} up to {}",
                                              measured.text("pcie_device"), measured.text("pcie_bridge"));
  return {fmt::format("{} offers {}, and the adapter could use {}.", where,
                      to_string(measured.pcie(&HostMeasurement::value)),
                      to_string(measured.pcie(&HostMeasurement::limit)))};
}

Sentences word_bond(const HostFinding& finding, const Measured& measured) {
  const uint64_t working = measured.count("bond_members");
  const uint64_t members = measured.count_limit("bond_members");
  if (working == members) {
    return {fmt::format("Its bond {} has only {}.", measured.text("bond"), counted(members, "member")),
            "If it should have more, look in the kernel log for the interface that is gone."};
  }
  std::string evidence = fmt::format("Its bond {} runs on {} of {}.", measured.text("bond"), working,
                                     counted(members, "member"));
  for (const HostMeasurement& each : finding.measurements) {
    if (each.name == "member_down") evidence += fmt::format(" {} has no link.", each.value.text());
    if (each.name == "member_left_out")
      evidence += fmt::format(" {} has its link, but LACP has left it out.", each.value.text());
  }
  return {evidence};
}

Sentences word_stuck_counters(const HostFinding& finding) {
  std::vector<std::string> stuck;
  stuck.reserve(finding.measurements.size());
  for (const HostMeasurement& each : finding.measurements)
    stuck.push_back(fmt::format("{} ({})", each.name,
                                with_commas(static_cast<uint64_t>(each.value.number().value_or(0)))));
  return {fmt::format("Stuck at the largest value, and no longer counting: {}.", join(stuck, ", "))};
}

/// The cause and advice are those of the counter that rose most.
Sentences word_rises(const HostFinding& finding) {
  std::vector<std::string> rises;
  rises.reserve(finding.measurements.size());
  for (const HostMeasurement& each : finding.measurements) {
    rises.push_back(counter_text(each.name, static_cast<uint64_t>(each.value.number().value_or(0)), false,
                                 each.is_lower_bound, std::nullopt));
  }
  const HostMeasurement& largest = finding.measurements.front();
  const std::string period =
      largest.seconds ? "in the last " + human_duration(Seconds(*largest.seconds)) : "since the last check";
  return {fmt::format("{} {}. {}", join(rises, ", "), period, largest.counter->cause),
          std::string(largest.counter->advice)};
}

Sentences sentences_of(const HostFinding& finding) {
  const Measured measured(finding);
  switch (rule_of(finding)) {
    case HostRule::port_silent:
      return {"The port's state cannot be read."};
    case HostRule::device_absent:
      return {"There is no such device or port."};
    case HostRule::too_few_ports:
      return word_port_count(finding, measured);
    case HostRule::no_rdma_device:
      return word_bare_adapter(measured);
    case HostRule::adapter_gone: {
      const std::string guid = measured.text("node_guid");
      return {fmt::format("The adapter{}{} that had this name at the last check is gone.",
                          guid.empty() ? "" : " ", guid)};
    }
    case HostRule::port_down:
    case HostRule::port_disabled:
      return word_down_port(finding, measured);
    case HostRule::no_subnet_manager:
      return {"The link is up, but no subnet manager has made the port active."};
    case HostRule::slow_port:
      return {fmt::format("It runs at {} Gb/s, and {} are expected.", measured.text("gbps"),
                          measured.limit("gbps"))};
    case HostRule::slower_than_peers:
      return {fmt::format("It runs at {} Gb/s, while the identical {} runs at {}.", measured.text("gbps"),
                          measured["peer_gbps"].at.label(), measured.text("peer_gbps"))};
    case HostRule::front_end:
      return {
          fmt::format("This Ethernet port runs at {} Gb/s. Other adapters reach the expected {}, so it is "
                      "assumed to be on the front-end network.",
                      measured.text("gbps"), measured.limit("gbps"))};
    case HostRule::rate_unknown:
      return {fmt::format("Its driver does not report its true rate, and {} Gb/s are expected.",
                          measured.limit("gbps"))};
    case HostRule::pcie_degraded:
      return word_degraded_pcie(finding, measured);
    case HostRule::pcie_slot_limit:
      return word_slot_limit(measured);
    case HostRule::bond_degraded:
      return word_bond(finding, measured);
    case HostRule::ipoib_down:
      return {fmt::format(
          "Its IPoIB interface {} {}, while IPoIB runs on {}.", measured.text("netdev"),
          measured.is_true("netdev_enabled") ? "is set up but has no carrier" : "has not been set up",
          counted(measured.count("peers"), "other port"))};
    case HostRule::firmware_unexpected:
      return {fmt::format("Its firmware is {}, and {} is expected.",
                          measured["firmware"].value.absent() ? "unknown" : measured.text("firmware"),
                          measured.limit("firmware"))};
    case HostRule::firmware_mismatch:
      return {fmt::format("Its firmware is {}, but it is {} on {}.", measured.text("firmware"),
                          measured.limit("firmware"), counted(measured.count("peers"), "identical adapter"))};
    case HostRule::counter_stuck:
      return word_stuck_counters(finding);
    case HostRule::mtu_mismatch:
    case HostRule::pfc_mismatch:
    case HostRule::pause_storm:
    case HostRule::slow_host:
    case HostRule::slow_network:
    case HostRule::lossless_discards:
    case HostRule::crc_failures:
    case HostRule::fec_errors:
      return word_ethernet_finding(finding);
    case HostRule::link_flap:
      return measured["netdev"].value.absent() ? word_rises(finding) : word_ethernet_finding(finding);
    case HostRule::bit_errors:
    case HostRule::discards:
    case HostRule::config_errors:
      break;
  }
  return word_rises(finding);
}

WordedEnd word_host_end(const HostEnd& end) {
  return {end.label(), {{"device", end.device.empty() ? Value() : Value(end.device)}, {"port", end.port}}};
}

}  // namespace

std::string members_text(const HostFinding& finding) {
  constexpr size_t most_named = 8;
  std::vector<std::string> labels;
  for (size_t i = 0; i < std::min(finding.members.size(), most_named); ++i)
    labels.push_back(finding.members[i].front().label());
  if (finding.members.size() > most_named)
    labels.push_back(fmt::format("and {} more", finding.members.size() - most_named));
  return join(labels, ", ");
}

WordedFinding word_host_finding(const HostFinding& finding, const std::string& host) {
  WordedFinding worded = with_worded_ends(finding, word_host_end);
  if (!host.empty()) worded.hosts = {host};
  Sentences sentences = sentences_of(finding);
  worded.evidence = std::move(sentences.evidence);
  worded.advice = sentences.advice.empty() ? std::string(finding.rule->advice) : std::move(sentences.advice);
  return worded;
}

}  // namespace rdmakit
