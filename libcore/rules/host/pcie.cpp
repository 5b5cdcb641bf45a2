#include <map>

#include "model/delta.hpp"
#include "rules/grading.hpp"
#include "rules/host/draining.hpp"
#include "rules/host/families.hpp"
#include "rules/members_text.hpp"

namespace rdmakit {

// The PCIe links between an adapter and the processor.
namespace {

struct NarrowHop {
  std::string device;
  std::string bridge;
  bool is_own = false;  ///< The adapter's own link, and not one above a PCIe switch.
  PcieLink link;
  PcieLink better;
};

Sentences word_degraded_pcie(const Finding& finding) {
  const auto& [device, bridge, is_own, link, possible] = finding.detail_as<NarrowHop>();
  if (!is_own) {
    return {
        fmt::format(
            "The PCIe link from the switch {} up to {} runs at {}, and both ends can do {}. Behind it: {}.",
            device, bridge, to_string(link), to_string(possible), members_text(finding)),
        "The fault is above the adapter. Check the riser or cable of that PCIe switch, and the BIOS "
        "settings."};
  }
  return {fmt::format("Its PCIe link{} runs at {} instead of {}.", bridge.empty() ? "" : " to " + bridge,
                      to_string(link), to_string(possible)),
          link.is_narrower_than(possible)
              ? "Reseat the adapter and its riser, and check how many lanes the slot has."
              : "Check the slot's generation and its BIOS settings, then reseat the adapter."};
}

constexpr Rule pcie_degraded_rule{
    .name = "pcie_degraded",
    .kind = FindingKind::degraded,
    .fires =
        "A PCIe link between an adapter and the processor is slower or narrower than both of its ends can "
        "do.",
    .matters = "All of the adapter's traffic crosses that link.",
    .advice = "Reseat the card and its riser, and check the slot's lanes and generation in the BIOS.",
    .word = word_degraded_pcie,
    .cover = cover_by_members,
};

Sentences word_slot_limit(const Finding& finding) {
  const auto& [device, bridge, is_own, offered, usable] = finding.detail_as<NarrowHop>();
  const std::string where = is_own ? fmt::format("Its slot, {},", bridge)
                                   : fmt::format("The PCIe link from the switch {} up to {}", device, bridge);
  return {fmt::format("{} offers {}, and the adapter could use {}.", where, to_string(offered),
                      to_string(usable))};
}

constexpr Rule pcie_slot_limit_rule{
    .name = "pcie_slot_limit",
    .kind = FindingKind::degraded,
    .fires = "An adapter's slot, or a PCIe link above it, offers less than the adapter can use. It is info.",
    .matters = "Nothing is broken, but the port may not reach its full rate.",
    .advice = "Nothing, if the server was built that way. Otherwise move the adapter to a faster slot.",
    .word = word_slot_limit,
    .drains = never,
};

Sentences word_pcie_errors(const Finding& finding) {
  std::vector<std::string> counts;
  for (const Measurement& each : finding.measurements) {
    if (each.counter != nullptr)
      counts.push_back(fmt::format("{} {}", with_commas(each.count()), each.counter->meaning));
  }
  return {fmt::format("Its PCIe link has had errors since the {}: {}.",
                      finding.detail_as<bool>() ? "last check" : "boot", join(counts, ", "))};
}

constexpr Rule pcie_errors_rule{
    .name = "pcie_errors",
    .kind = FindingKind::physical,
    .fires =
        "An adapter has counted PCIe errors since the last check, or else since the boot. A fatal one is "
        "critical, and drains the host. Others are a warning from 100 corrected errors a minute or 10,000, "
        "or from one that was not corrected and came after the first check.",
    .matters =
        "A fatal error resets the adapter, and ends its connections. Corrected ones cost time, and often "
        "come first.",
    .advice =
        "Reseat the adapter and its riser. The kernel log has each error under the adapter's PCI address.",
    .word = word_pcie_errors,
    .drains = is_critical,
    .closing = Closing::after_repair,
};

void add_pcie_errors(const HostFacts& facts, const BaselineEntry& entry, Findings& findings) {
  static constexpr CounterInfo fatal{.name = "pcie_fatal", .symptom = Symptom::physical, .meaning = "fatal"};
  static constexpr CounterInfo non_fatal{
      .name = "pcie_non_fatal", .symptom = Symptom::physical, .meaning = "non-fatal"};
  static constexpr CounterInfo corrected{
      .name = "pcie_corrected", .symptom = Symptom::physical, .meaning = "corrected"};
  if (!entry.pcie_errors || entry.is_virtual) return;
  const BaselineEntry* then = facts.earlier.find(entry);
  const bool has_past = then != nullptr && then->pcie_errors;
  const PcieErrors before = has_past ? then->pcie_errors.value_or(PcieErrors()) : PcieErrors();
  Finding finding(pcie_errors_rule, Severity::info, {facts.place(entry)});
  const auto rise_of = [&](const CounterInfo& info, uint64_t PcieErrors::*member) {
    Measurement rise{
        .at = finding.ends[0],
        .name = std::string(info.name),
        .value =
            change_between(CounterReading{before.*member}, {entry.pcie_errors.value_or(PcieErrors()).*member})
                .count,
        .counter = &info,
        .seconds = has_past ? facts.seconds_since(*then) : facts.host.uptime_seconds.value_or(INFINITY)};
    if (rise.count() > 0) finding.measurements.push_back(rise);
    return rise;
  };
  const bool is_fatal = rise_of(fatal, &PcieErrors::fatal).count() > 0;
  // The firmware and the kernel probe for what is not there while they boot, which leaves some of these.
  const bool is_uncorrected = rise_of(non_fatal, &PcieErrors::non_fatal).count() > 0 && has_past;
  const bool are_many =
      grade_between_checks(corrected, rise_of(corrected, &PcieErrors::corrected)) == Severity::critical;
  if (!is_fatal && !is_uncorrected && !are_many) return;
  finding.severity = is_fatal ? Severity::critical : Severity::warning;
  finding.detail = has_past;
  findings.push_back(std::move(finding));
}

Finding hop_finding(const HostFacts& facts, const Rule& rule, Severity severity, const HostDevice& device,
                    const PcieHop& hop, const PcieLink& link, const PcieLink& better) {
  const auto depth = static_cast<size_t>(&hop - device.pcie_path.data());
  Finding finding = finding_at(rule, severity, facts.place(device),
                               {{"pcie_gts", link.gigatransfers, better.gigatransfers},
                                {"pcie_width", link.width, better.width},
                                {"pcie_hop", depth},
                                {"pcie_device", hop.device},
                                {"pcie_bridge", hop.bridge}});
  finding.detail = NarrowHop{Value(hop.device).text(), Value(hop.bridge).text(), depth == 0, link, better};
  return finding;
}

void add_degraded_hops(const HostFacts& facts, Findings& findings) {
  std::map<std::optional<std::string>, size_t> by_switch;  // Adapters behind one switch share its uplink.
  for (const HostDevice* device : facts.devices) {
    for (const PcieHop& hop : device->pcie_path) {
      if (!hop.is_degraded()) continue;
      const bool is_own = &hop == &device->pcie_path.front();
      const size_t index =
          is_own ? findings.size() : by_switch.try_emplace(hop.device, findings.size()).first->second;
      if (index == findings.size()) {
        findings.push_back(hop_finding(facts, pcie_degraded_rule, Severity::warning, *device, hop,
                                       hop.current, hop.possible()));
        // It holds back all of an adapter's ports, so it ranks before one slow port.
        findings.back().weight = 1;
      }
      if (!is_own) findings[index].members.push_back({facts.place(*device)});
    }
  }
}

Findings find_pcie_faults(const HostFacts& facts) {
  Findings findings;
  for (const BaselineEntry& entry : facts.now.entries) add_pcie_errors(facts, entry, findings);
  add_degraded_hops(facts, findings);
  for (const HostDevice* device : facts.devices) {
    const PcieHop* narrowest = nullptr;
    auto least = device->pcie_capability.gbps();
    for (const PcieHop& hop : device->pcie_path) {
      const auto offered = hop.possible().gbps();
      if (!offered || offered >= least) continue;
      narrowest = &hop;
      least = offered;
    }
    if (narrowest != nullptr)
      findings.push_back(hop_finding(facts, pcie_slot_limit_rule, Severity::info, *device, *narrowest,
                                     narrowest->possible(), device->pcie_capability));
  }
  return findings;
}

}  // namespace

const HostFamily pcie_family{{&pcie_errors_rule, &pcie_degraded_rule, &pcie_slot_limit_rule},
                             find_pcie_faults};

}  // namespace rdmakit
