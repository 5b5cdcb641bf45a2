#include "report/owners/workload_report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/host/measured.hpp"

namespace rdmakit {
namespace {

/// As ulimit and most settings count it.
std::string binary_size(uint64_t bytes) {
  constexpr uint64_t kibibyte = 1024;
  return bytes < kibibyte * kibibyte ? fmt::format("{} KiB", bytes / kibibyte)
                                     : fmt::format("{} MiB", with_commas(bytes / kibibyte / kibibyte));
}

Sentences word_no_device(const HostFinding& finding, const Measured& measured) {
  if (!measured["NCCL_IB_HCA"].value.absent()) {
    return {fmt::format("NCCL_IB_HCA is {}, which leaves none of its ports: {}.",
                        excerpt(measured.text("NCCL_IB_HCA")), members_text(finding)),
            "Name these devices in NCCL_IB_HCA, or unset it. A VF's name differs from pod to pod."};
  }
  if (!measured.is_true("netns_exclusive")) return {"It has no RDMA device that carries data."};
  return {"Its network namespace has no RDMA device, and on this host each device is in one namespace only.",
          "Have a device moved into its namespace, as the RDMA CNI plugin does, or put it on the host's "
          "network."};
}

Sentences word_no_node(const HostFinding& finding, const Measured& measured) {
  if (measured.count("verbs_devices") == 0)
    return {fmt::format("The kernel offers programs no interface to {}.", members_text(finding)),
            "Load the module ib_uverbs on the host."};
  return {fmt::format(
      "Its /dev/infiniband has no device node for {}.{}", members_text(finding),
      finding.severity == Severity::info ? " Another container has one, so it may be a sidecar." : "")};
}

Sentences word_denied_node(const Measured& measured) {
  const std::string path = "/dev/infiniband/" + measured.text("node");
  const std::string cause = measured.text("refused_by");
  if (cause == "wrong_device")
    return {path + " is not this device's node.",
            "Start the workload again. The numbers change when the driver is loaded anew."};
  const std::string evidence = fmt::format("It cannot open {}: {}.", path, measured.text("error"));
  if (cause == "device_cgroup") {
    return {evidence + " That is how a device cgroup refuses, and mounting the node does not get past it.",
            std::string(describe(WorkloadRule::no_device_node).advice)};
  }
  if (cause != "permissions") return {evidence};
  return {evidence,
          "Give the node the mode 0666, as rdma-core's udev rules do. If it has that, look for a mount with "
          "nodev, and in the audit log for SELinux or AppArmor."};
}

std::string chosen_gid_text(const Measured& measured) {
  if (measured["gid"].value.absent()) return "an empty entry";
  return fmt::format("the {}RoCE v{} entry {}",
                     measured.text("gid").starts_with("fe80:") ? "link-local " : "",
                     measured.text("roce_version"), measured.text("gid"));
}

Sentences word_no_gid(const Measured& measured) {
  const std::string also = " If it should not use this port, leave that out with NCCL_IB_HCA or --exclude.";
  const std::string advice = std::string(describe(WorkloadRule::no_gid).advice) + also;
  if (measured.count("gids") == 0) return {"The port has no GID in its network namespace.", advice};
  if (measured["gid"].limit.absent()) {
    const bool has_address = !measured["gid"].value.absent() && !measured.text("gid").starts_with("fe80:");
    return {
        fmt::format("The port has no RoCE v{} GID with a configured address. At index {} it would get {}.",
                    measured.limit("roce_version"), measured.text("gid_index"), chosen_gid_text(measured)),
        has_address
            ? fmt::format("Enable that version of RoCE on the adapter, or set NCCL_IB_ROCE_VERSION_NUM={}.",
                          measured.text("roce_version"))
            : advice};
  }
  return {fmt::format("NCCL would pass over the address {} at index {}, and use {}.", measured.limit("gid"),
                      measured.limit("gid_index"), chosen_gid_text(measured)),
          "Make NCCL_IB_ADDR_FAMILY and NCCL_IB_ADDR_RANGE fit that address. IPv6 needs "
          "NCCL_IB_ADDR_FAMILY=AF_INET6."};
}

Sentences word_memlock(const Measured& measured) {
  const uint64_t limit = measured.count("memlock_bytes");
  const uint64_t wanted = measured.count_limit("memlock_bytes");
  const uint64_t pinned = measured.count("pinned_bytes");
  Sentences words{fmt::format("It may lock {} of memory{}{}.", binary_size(limit),
                              pinned > 0 ? fmt::format(" and has {} registered", binary_size(pinned)) : "",
                              limit < wanted ? fmt::format("; {} are expected", binary_size(wanted)) : "")};
  if (measured["hard_memlock_bytes"].value.absent())
    words.advice = "Only its soft limit is low, so run 'ulimit -l unlimited' before the program starts.";
  return words;
}

Sentences word_workload_finding(const HostFinding& finding) {
  const Measured measured(finding);
  switch (workload_rule_of(finding)) {
    case WorkloadRule::no_device:
      return word_no_device(finding, measured);
    case WorkloadRule::no_device_node:
      return word_no_node(finding, measured);
    case WorkloadRule::too_few_usable_ports:
      return {fmt::format("It can use {}, and {} are expected.{}", counted(measured.count("ports"), "port"),
                          measured.limit("ports"),
                          finding.members.empty() ? "" : " Not active: " + members_text(finding) + "."),
              finding.members.empty() ? "" : std::string(describe(WorkloadRule::no_active_port).advice)};
    case WorkloadRule::nccl_disabled:
      return {"NCCL_IB_DISABLE is set, so NCCL uses neither InfiniBand nor RoCE."};
    case WorkloadRule::no_active_port:
      return {fmt::format("None of its ports is active: {}.", members_text(finding))};
    case WorkloadRule::device_denied:
      return word_denied_node(measured);
    case WorkloadRule::no_gid:
      return word_no_gid(measured);
    case WorkloadRule::wrong_gid_index:
      return {fmt::format("NCCL_IB_GID_INDEX is {}, which on this port is {}. Its address {} is at index {}.",
                          measured.text("gid_index"), chosen_gid_text(measured), measured.limit("gid"),
                          measured.limit("gid_index")),
              fmt::format("{} With an older NCCL, set it to {}.", finding.rule->advice,
                          measured.limit("gid_index"))};
    case WorkloadRule::foreign_gid:
      return {fmt::format(
          "It would use the GID {} of {}, which is outside its network namespace. This kernel allows that.",
          measured.text("gid"), measured.text("netdev"))};
    case WorkloadRule::low_memlock:
      return word_memlock(measured);
    case WorkloadRule::cgroup_full:
      break;
  }
  const HostMeasurement& use = finding.measurements.front();
  return {fmt::format("{}/rdma.max allows {}={}, with {} in use.", measured.text("cgroup"), use.name,
                      use.limit.text(), use.value.text())};
}

WordedFinding word_for_owner(const HostFinding& finding, const std::string& owner, const std::string& host) {
  WordedFinding worded = with_worded_ends(finding, [&](const HostEnd& end) {
    return WordedEnd{
        end.device.empty() ? owner : fmt::format("{} on {}", owner, end.label()),
        {{"owner", owner}, {"device", end.device.empty() ? Value() : Value(end.device)}, {"port", end.port}}};
  });
  if (!host.empty()) worded.hosts = {host};
  Sentences sentences = word_workload_finding(finding);
  worded.evidence = std::move(sentences.evidence);
  worded.advice = sentences.advice.empty() ? std::string(finding.rule->advice) : std::move(sentences.advice);
  return worded;
}

std::vector<std::string> usable_labels(const WorkloadVerdict& verdict) {
  std::vector<std::string> labels;
  labels.reserve(verdict.usable_ports.size());
  for (const HostEnd& port : verdict.usable_ports) labels.push_back(port.label());
  return labels;
}

std::string workload_scope(const WorkloadVerdict& verdict) {
  const Workload& workload = *verdict.workload;
  const WorkloadProcess& process = workload.process;
  const std::string who = process.pid ? fmt::format("{} by its process {} ({})", workload.owner, *process.pid,
                                                    process.command.value_or("?"))
                                      : "this process";
  const std::string ports = !workload.sees_devices ? ""
                            : verdict.usable_ports.empty()
                                ? " No port is usable."
                                : fmt::format(" Usable ports: {}.", join(usable_labels(verdict), ", "));
  return fmt::format(
      "Checked {}.{}{}", who, ports,
      workload.has_hidden_cgroups ? " Limits above its own cgroup cannot be seen from inside." : "");
}

FieldTable<WorkloadVerdict> workload_fields() {
  using Row = const WorkloadVerdict&;
  return {
      {{.name = "owner", .uses = In::json | In::labels}, [](Row row) { return row.workload->owner; }},
      {{.name = "pid", .uses = In::json}, [](Row row) { return row.workload->process.pid; }},
      {{.name = "command", .uses = In::json},
       [](Row row) { return row.workload->process.pid ? row.workload->process.command : std::nullopt; }},
      {{.name = "sees_all_cgroups", .uses = In::json},
       [](Row row) { return !row.workload->has_hidden_cgroups; }},
      {.spec = {.name = "usable_ports", .uses = In::json},
       .json =
           [](JsonWriter& json, Row row) {
             row.workload->sees_devices ? json.values(usable_labels(row)) : json.value({});
           }},
  };
}

}  // namespace

Report workload_report(const std::vector<WorkloadVerdict>& verdicts, const std::string& host, bool verbose) {
  std::vector<WordedFinding> worded;
  std::vector<std::string> scopes;
  for (const WorkloadVerdict& verdict : verdicts) {
    for (const HostFinding& finding : verdict.findings)
      worded.push_back(word_for_owner(finding, verdict.workload->owner, host));
    scopes.push_back(workload_scope(verdict));
  }
  rank_worst_first(worded);
  Report report = findings_report(
      std::move(worded),
      {.scope = join(scopes, " "), .metric_prefix = workload_check_prefix, .verbose = verbose});
  report.json = [&verdicts, findings = std::move(report.json)](JsonWriter& json) {
    write_objects(json.key("workloads"), workload_fields(), verdicts);
    findings(json);
  };
  report.metrics = [&verdicts, findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.family("rdma_owner_check_usable_ports", MetricType::gauge,
                   "The ports that the workload can use.");
    for (const WorkloadVerdict& verdict : verdicts) {
      if (verdict.workload->sees_devices)
        metrics.sample(labels_of(workload_fields(), verdict), verdict.usable_ports.size());
    }
  };
  return report;
}

}  // namespace rdmakit
