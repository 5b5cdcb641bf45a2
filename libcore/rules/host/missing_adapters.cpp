#include <bit>
#include <map>
#include <set>

#include "rules/host/families.hpp"
#include "rules/members_text.hpp"

namespace rdmakit {

// Adapters and ports that the host should have, and has not.
namespace {

constexpr Rule device_absent_rule{
    .name = "device_absent",
    .kind = FindingKind::missing,
    .fires = "A device or port that is named on the command line is not there. It is critical.",
    .matters = "Jobs that ask for it fail, or fall back to a slower network.",
    .advice = "Look for the adapter with lspci, and for its driver's errors in the kernel log.",
    .word = [](const Finding&) { return Sentences{"There is no such device or port."}; },
};

struct PortCount {
  size_t found = 0;
  size_t wanted = 0;
};

Sentences word_port_count(const Finding& finding) {
  const auto [found, wanted] = finding.detail_as<PortCount>();
  const std::string layer = finding.measured("link_layer").limit.text();
  const std::string gbps = finding.measured("gbps").limit.text();
  return {
      fmt::format("Expected {}{}, and found {}.{}",
                  counted(wanted, layer.empty() ? "active port" : "active " + layer + " port"),
                  gbps.empty() ? "" : " of " + gbps + " Gb/s", found,
                  finding.members.empty() ? "" : " Not counted: " + members_text(finding) + "."),
      found + finding.members.size() < wanted
          ? "An adapter is missing. Look for it with lspci, and for its driver's errors in the kernel log."
          : "Repair the ports that were not counted."};
}

/// It tells nothing new if known faults explain all that is missing.
Cover cover_missing_ports(const Finding& finding) {
  const Measurement& ports = finding.measured("ports");
  return {finding.first_ends_of_members(),
          static_cast<size_t>(ports.limit.number().value_or(0)) - ports.count()};
}

constexpr Rule too_few_ports_rule{
    .name = "too_few_ports",
    .kind = FindingKind::missing,
    .fires =
        "Fewer data ports are active than --expect-ports asks for. It is critical. Only those that meet "
        "--link-layer and --expect-rate count.",
    .method =
        "Any of --link-layer, --expect-rate and --expect-firmware requires at least one active port. VFs "
        "count only where there is nothing else, as in a container.\n"
        "If the number is 4, 8, 16 or so on, and more than half of it are rails, it is taken to mean those. "
        "A front end then cannot make up for a lost rail. A port is of a front end if most ports have the "
        "other link layer, or if it is for Ethernet and of a slower model than most.",
    .matters = "A job that spans hosts runs at the pace of the one with the fewest ports.",
    .advice =
        "Repair the ports that do not count. If an adapter is gone, look for it with lspci and in the kernel "
        "log.",
    .word = word_port_count,
    .cover = cover_missing_ports,
    .needs = Needs::expectations,
};

Sentences word_bare_adapter(const Finding& finding) {
  const auto& adapter = finding.detail_as<BareAdapter>();
  const std::string driver = adapter.driver.value_or("");
  Sentences words{fmt::format(
      "This {} adapter has {}.", to_string(adapter.kind),
      driver.empty() ? "no driver, and so no RDMA device" : "the driver " + driver + ", but no RDMA device")};
  if (adapter.may_be_in_namespace) {
    words.evidence += " Another network namespace may own it.";
    words.advice = "See with rdmans whether a container has it.";
  } else if (driver.starts_with("mlx") && driver.ends_with("_core")) {
    words.advice = fmt::format("Check that the module {}_ib is loaded. {}",
                               driver.substr(0, driver.find('_')), finding.rule->advice);
  }
  return words;
}

constexpr Rule no_rdma_device_rule{
    .name = "no_rdma_device",
    .kind = FindingKind::missing,
    .fires =
        "An InfiniBand, Omni-Path, EFA or ConnectX adapter is on the PCI bus and has no RDMA device. It is "
        "critical, or a warning for ConnectX Ethernet.",
    .method =
        "It is not reported under a driver such as vfio-pci, as the second function of a bond, or when you "
        "name devices on the command line. It is info if the host meets --expect-ports without it, or if "
        "another network namespace may own its device.",
    .matters = "Its driver is missing or has failed, so no application can use it.",
    .advice = "Look for its PCI address in the kernel log. If it is unused, --exclude that address.",
    .word = word_bare_adapter,
};

Sentences word_gone_adapter(const Finding& finding) {
  const auto guid = guid_text(finding.ends[0].guid());
  return {
      fmt::format("The adapter{} that had this name at the last check is gone.", guid ? " " + *guid : "")};
}

constexpr Rule adapter_gone_rule{
    .name = "adapter_gone",
    .kind = FindingKind::missing,
    .fires = "With --state: an adapter that the last check saw is gone. It is critical.",
    .matters = "It has fallen off the PCI bus, or its driver has given up on it.",
    .advice = "Look for the adapter with lspci, and for its driver's errors in the kernel log.",
    .word = word_gone_adapter,
    .cause = Cause::damage,
    .needs = Needs::counters,
};

void add_absent_devices(const HostFacts& facts, Findings& findings) {
  for (const std::string& pattern : facts.expected.absent) {
    const size_t slash = pattern.find('/');
    const auto port =
        slash == std::string::npos ? std::nullopt : parse_integer<unsigned>(pattern.substr(slash + 1));
    findings.push_back(
        finding_at(device_absent_rule, Severity::critical,
                   device_place(facts.whole_host, port ? pattern.substr(0, slash) : pattern).at_port(port)));
  }
}

/// The ports that are like most, but for a front end beside them.
size_t count_rails(const std::vector<DataPort>& ports) {
  const auto is_usual = [&](const DataPort& port) {
    const auto is_alike = [&](const DataPort& other) { return are_identical(port, other); };
    return 2 * std::ranges::count_if(ports, is_alike) > std::ssize(ports);
  };
  const auto rail = std::find_if(ports.rbegin(), ports.rend(), is_usual);
  if (rail == ports.rend()) return 0;
  return static_cast<size_t>(std::ranges::count_if(ports, [&](const DataPort& other) {
    const bool is_lesser = other.port->is_ethernet() && !are_identical(*rail, other) && other.exact_gbps() &&
                           other.exact_gbps() < rail->exact_gbps();
    return other.port->is_ethernet() == rail->port->is_ethernet() && !is_lesser;
  }));
}

void add_too_few_ports(const HostFacts& facts, Findings& findings) {
  const HostExpectations& expected = facts.expected;
  // Any other expectation needs a port to be met by. If that port is slow, it has a finding of its own.
  const bool implied = expected.gbps || expected.link_layer || !expected.firmware.empty();
  PortCount count{.wanted = expected.ports.value_or(implied ? 1 : 0)};
  Finding finding(too_few_ports_rule, Severity::critical);
  for (const DataPort& each : facts.candidates) {
    if (each.port->active() && !(expected.ports && facts.is_too_slow(each))) {
      ++count.found;
    } else if (!facts.is_front_end(each)) {
      finding.members.push_back({facts.place(each)});
    }
  }
  // Rails come in powers of two, so seven and a front end are not the eight that were meant.
  const size_t rails = count_rails(facts.counted);
  if (count.found >= count.wanted && std::has_single_bit(count.wanted) && 2 * rails > count.wanted)
    count.found = rails;
  if (count.found >= count.wanted) return;
  finding.measure(facts.whole_host, "ports", count.found, count.wanted).detail = count;
  if (expected.ports && expected.gbps) finding.measure(facts.whole_host, "gbps", {}, expected.gbps);
  if (expected.link_layer) finding.measure(facts.whole_host, "link_layer", {}, expected.link_layer);
  findings.push_back(std::move(finding));
}

void add_bare_adapters(const HostFacts& facts, Findings& findings) {
  const auto& layer = facts.expected.link_layer;
  for (const BareAdapter& adapter : facts.host.bare_adapters) {
    const bool ethernet = adapter.kind == AdapterKind::connectx_ethernet;
    const bool needed = !facts.is_spare_adapter(ethernet) && (!layer || (layer == "Ethernet") == ethernet);
    const Severity severity = !needed || adapter.may_be_in_namespace ? Severity::info
                              : ethernet                             ? Severity::warning
                                                                     : Severity::critical;
    findings.push_back(finding_at(no_rdma_device_rule, severity,
                                  device_place(facts.whole_host, adapter.pci_address),
                                  {{"adapter", to_string(adapter.kind)},
                                   {"driver", adapter.driver},
                                   {"netns_exclusive", adapter.may_be_in_namespace}}));
    findings.back().detail = adapter;
  }
}

/// VFs come and go with the jobs that use them, and an adapter that was only renamed keeps its GUID.
void add_gone_adapters(const HostFacts& facts, Findings& findings) {
  std::map<std::string, std::optional<uint64_t>> names;
  std::set<uint64_t> guids;
  for (const BaselineEntry& entry : facts.now.entries) {
    names[entry.device] = entry.guid;
    if (entry.guid) guids.insert(*entry.guid);
  }
  // Names close ranks at a boot, so then the name that is gone need not be the adapter that is.
  std::set<std::string> earlier_names;
  for (const BaselineEntry& entry : facts.before.entries) earlier_names.insert(entry.device);
  const bool fewer = names.size() < earlier_names.size();
  for (const BaselineEntry& entry : facts.before.entries) {
    if (!entry.port || entry.is_virtual || (entry.guid && guids.contains(*entry.guid))) continue;
    const auto same_name = names.find(entry.device);
    if (same_name != names.end() && !(fewer && entry.guid && same_name->second)) continue;
    findings.push_back(finding_at(adapter_gone_rule, Severity::critical, facts.place(entry),
                                  {{"node_guid", guid_text(entry.guid)}}));
  }
}

Findings find_missing_adapters(const HostFacts& facts) {
  Findings findings;
  for (const auto add : {add_absent_devices, add_too_few_ports, add_bare_adapters, add_gone_adapters})
    add(facts, findings);
  return findings;
}

}  // namespace

const HostFamily missing_adapters_family{
    {&device_absent_rule, &too_few_ports_rule, &no_rdma_device_rule, &adapter_gone_rule},
    find_missing_adapters};

}  // namespace rdmakit
