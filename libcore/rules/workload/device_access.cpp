#include <array>

#include "rules/members_text.hpp"
#include "rules/workload/families.hpp"

namespace rdmakit {

// Whether a workload has devices, may open them, and finds their ports active.
namespace {

struct NoDevice {
  std::optional<std::string> nccl_adapters;  ///< If it is NCCL_IB_HCA that leaves none.
  bool netns_exclusive = false;
  std::string origin;
};

Sentences word_no_device(const Finding& finding) {
  const auto& [adapters, netns_exclusive, origin] = finding.detail_as<NoDevice>();
  if (adapters) {
    return {fmt::format("{} is {}, which leaves none of its ports: {}.", origin, excerpt(*adapters),
                        members_text(finding)),
            "Name these devices in NCCL_IB_HCA, or unset it. A VF's name differs from pod to pod."};
  }
  if (!netns_exclusive) return {"It has no RDMA device that carries data."};
  return {"Its network namespace has no RDMA device, and on this host each device is in one namespace only.",
          "Have a device moved into its namespace, as the RDMA CNI plugin does, or put it on the host's "
          "network."};
}

constexpr Rule no_device_rule{
    .name = "no_device",
    .kind = FindingKind::missing,
    .fires =
        "In rdmans check: the workload's network namespace has no RDMA device, or NCCL_IB_HCA names none of "
        "those that it was given.",
    .matters = "NCCL and MPI fall back to TCP without an error, and other programs fail.",
    .advice = "Check with rdmastat list that this host has a device, and that its driver is loaded.",
    .word = word_no_device,
    .drains = never,
};

Sentences word_no_node(const Finding& finding) {
  if (finding.measured("verbs_devices").count() == 0)
    return {fmt::format("The kernel offers programs no interface to {}.", members_text(finding)),
            "Load the module ib_uverbs on the host."};
  return {fmt::format(
      "Its /dev/infiniband has no device node for {}.{}", members_text(finding),
      finding.severity == Severity::info ? " Another container has one, so it may be a sidecar." : "")};
}

constexpr Rule no_device_node_rule{
    .name = "no_device_node",
    .kind = FindingKind::missing,
    .fires =
        "In rdmans check: the workload has no file in /dev/infiniband for any device. It is only info for a "
        "sidecar.",
    .method =
        "In a pod, a container without a device is taken for a sidecar if another container has one, unless "
        "it has variables for NCCL.",
    .matters = "libibverbs lists no device, although sysfs does.",
    .advice =
        "In Kubernetes, ask for the RDMA device plugin's resource in the container's limits. With podman or "
        "Docker, add --device /dev/infiniband.",
    .word = word_no_node,
    .drains = never,
};

constexpr Rule no_active_port_rule{
    .name = "no_active_port",
    .kind = FindingKind::physical,
    .fires = "In rdmans check: none of the workload's ports is active.",
    .matters = "No connection can be made.",
    .advice = "Run rdmastat check on the host. If the workload has a VF, check that its interface is up.",
    .word =
        [](const Finding& finding) {
          return Sentences{fmt::format("None of its ports is active: {}.", members_text(finding))};
        },
    .drains = never,
};

Sentences word_usable_ports(const Finding& finding) {
  const Measurement& ports = finding.measured("ports");
  const std::string evidence =
      fmt::format("It can use {}, and {} are expected.", counted(ports.count(), "port"), ports.limit.text());
  if (finding.members.empty()) return {evidence};
  return {fmt::format("{} Not active: {}.", evidence, members_text(finding)),
          std::string(no_active_port_rule.advice)};
}

constexpr Rule too_few_usable_ports_rule{
    .name = "too_few_usable_ports",
    .kind = FindingKind::missing,
    .fires = "In rdmans check: the workload can use fewer ports than --expect-ports asks for.",
    .matters = "A job that spans hosts runs at the pace of the one with the fewest ports.",
    .advice = "Give it the other devices, and see with -v what stands in the way of those that it has.",
    .word = word_usable_ports,
    .drains = never,
};

Sentences word_denied_node(const Finding& finding) {
  const auto& node = finding.detail_as<DeviceNode>();
  const std::string path = "/dev/infiniband/" + node.name;
  if (node.access == NodeAccess::wrong_device)
    return {path + " is not this device's node.",
            "Start the workload again. The numbers change when the driver is loaded anew."};
  const std::string evidence = fmt::format("It cannot open {}: {}.", path, node.error);
  if (node.access == NodeAccess::cgroup_refuses)
    return {evidence + " That is how a device cgroup refuses, and mounting the node does not get past it.",
            std::string(no_device_node_rule.advice)};
  if (node.access != NodeAccess::permission_refuses) return {evidence};
  return {evidence,
          "Give the node the mode 0666, as rdma-core's udev rules do. If it has that, look for a mount with "
          "nodev, and in the audit log for SELinux or AppArmor."};
}

constexpr Rule device_denied_rule{
    .name = "device_denied",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: a device node is there, and the workload cannot open it. It is only info if "
        "another port is usable.",
    .matters = "Programs list the device, and then fail to open it.",
    .advice = "Look in the kernel log for errors of the adapter's driver.",
    .word = word_denied_node,
    .drains = never,
};

std::string_view refusal_name(NodeAccess access) {
  constexpr std::array<std::string_view, 7> names{"missing",       "untried",     "opens", "wrong_device",
                                                  "device_cgroup", "permissions", "error"};
  return names[static_cast<size_t>(access)];
}

Finding with_members(Finding finding, const Places& members) {
  for (const Place& member : members) finding.members.push_back({member});
  return finding;
}

Finding lack_of_nodes(const WorkloadFacts& facts) {
  const Workload& workload = facts.workload;
  const Severity severity = facts.may_be_sidecar ? Severity::info : Severity::critical;
  if (workload.devices.empty()) {
    Finding finding =
        finding_at(no_device_rule, severity, facts.whole, {{"netns_exclusive", workload.netns_exclusive}});
    finding.detail = NoDevice{.netns_exclusive = workload.netns_exclusive};
    return finding;
  }
  Finding finding =
      finding_at(no_device_node_rule, severity, facts.whole, {{"verbs_devices", workload.nodes.size()}});
  for (const HostDevice& device : workload.devices) finding.members.push_back({facts.place(device.name)});
  return finding;
}

Findings find_access_faults(const WorkloadFacts& facts) {
  if (!facts.workload.sees_devices) return {};
  if (facts.lacks_nodes) return {lack_of_nodes(facts)};
  Findings findings;
  if (!facts.nccl_uses_any) {
    const NoDevice lack{facts.given.empty() ? std::nullopt : std::optional(facts.nccl.adapters), false,
                        facts.nccl.origin_of("NCCL_IB_HCA")};
    findings.push_back(with_members(
        finding_at(no_device_rule, Severity::critical, facts.whole, {{"NCCL_IB_HCA", lack.nccl_adapters}}),
        facts.given));
    findings.back().detail = lack;
  } else if (facts.usable.empty() && !facts.has_obstacles() && !facts.inactive.empty()) {
    findings.push_back(
        with_members(finding_at(no_active_port_rule, Severity::critical, facts.whole), facts.inactive));
  } else if (facts.usable.size() < facts.expected.ports) {
    findings.push_back(with_members(finding_at(too_few_usable_ports_rule, Severity::critical, facts.whole,
                                               {{"ports", facts.usable.size(), facts.expected.ports}}),
                                    facts.inactive));
  }
  // A scheduler may show every node and let a job open only its own, and NCCL then passes over the others.
  for (const std::string& device : facts.denied_devices) {
    const DeviceNode& node = facts.workload.nodes.at(device);
    findings.push_back(finding_at(
        device_denied_rule, facts.usable.empty() ? Severity::critical : Severity::info, facts.place(device),
        {{"node", node.name}, {"refused_by", refusal_name(node.access)}, {"error", node.error}}));
    findings.back().detail = node;
  }
  return findings;
}

}  // namespace

const WorkloadFamily device_access_family{{&no_device_rule, &no_device_node_rule, &too_few_usable_ports_rule,
                                           &no_active_port_rule, &device_denied_rule},
                                          find_access_faults};

}  // namespace rdmakit
