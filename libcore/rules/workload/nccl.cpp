#include "rules/members_text.hpp"
#include "rules/workload/families.hpp"

namespace rdmakit {

// Whether NCCL would use RDMA, and with an address that works.
namespace {

struct Setting {
  std::string origin;
  std::string value;
};

Sentences word_nccl_disabled(const Finding& finding) {
  const auto& [origin, network] = finding.detail_as<Setting>();
  if (network.empty()) return {origin + " is set, so NCCL uses neither InfiniBand nor RoCE."};
  return {fmt::format("{} is {}, so NCCL will not use RDMA here.", origin, excerpt(network)),
          "Unset NCCL_NET."};
}

constexpr Rule nccl_disabled_rule{
    .name = "nccl_disabled",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: the workload's environment or an nccl.conf sets NCCL_NET to Socket, or to IB on "
        "EFA, or sets NCCL_IB_DISABLE on a host without EFA and names no other network.",
    .matters = "NCCL then uses TCP without an error, or finds no network.",
    .advice = "Unset NCCL_IB_DISABLE, unless NCCL is meant to use a plugin.",
    .word = word_nccl_disabled,
    .drains = never,
};

Sentences word_mixed_layers(const Finding& finding) {
  const auto& [origin, adapters] = finding.detail_as<Setting>();
  return {fmt::format("{} is {}, which also lets NCCL use the {} {} {}.", origin, excerpt(adapters),
                      finding.measured("link_layer").value.text(),
                      finding.members.size() == 1 ? "port" : "ports", members_text(finding))};
}

constexpr Rule mixed_link_layers_rule{
    .name = "mixed_link_layers",
    .kind = FindingKind::config,
    .fires = "In rdmans check: NCCL_IB_HCA is set, and leaves both InfiniBand and Ethernet ports.",
    .matters = "A connection between the two fails, or the slower network sets the pace.",
    .advice =
        "Start the list with =, as in NCCL_IB_HCA==mlx5_0,mlx5_1. Without that, mlx5_1 also matches mlx5_10.",
    .word = word_mixed_layers,
    .drains = never,
};

Sentences word_limited_pkey(const Finding& finding) {
  const Measurement& index = finding.measured("pkey_index");
  const std::string evidence = fmt::format(
      "The P_Key at index {} does not make this port a full member of a partition", index.value.text());
  if (index.limit.absent()) return {evidence + "."};
  return {fmt::format("{}, and that at index {} does. A limited member reaches no other.", evidence,
                      index.limit.text()),
          fmt::format("If that is the job's partition, set NCCL_IB_PKEY={}.", index.limit.text())};
}

constexpr Rule limited_pkey_rule{
    .name = "limited_pkey",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: on an InfiniBand port, the partition key (P_Key) at index 0, or at NCCL_IB_PKEY, "
        "is a limited member's or is empty. It is only info if nothing is set for NCCL.",
    .matters = "Two limited members of a partition cannot talk, so connections fail with error 12.",
    .advice = "Have the subnet manager make the job's hosts full members of one partition.",
    .word = word_limited_pkey,
    .drains = never,
};

std::string chosen_gid_text(const GidChoice& choice) {
  if (choice.chosen == nullptr) return "an empty entry";
  return fmt::format("the {}RoCE v{} entry {}", choice.chosen->is_link_local() ? "link-local " : "",
                     Value(choice.chosen->roce_version()).text(), choice.chosen->short_text);
}

Sentences word_no_gid(const Finding& finding) {
  const auto& choice = finding.detail_as<GidChoice>();
  const std::string advice =
      fmt::format("{} If it should not use this port, leave that out with NCCL_IB_HCA or --exclude.",
                  finding.rule->advice);
  if (finding.measured("gids").count() == 0) return {"The port has no GID in its network namespace.", advice};
  if (choice.better != nullptr) {
    return {fmt::format("NCCL would pass over the address {} at index {}, and use {}.",
                        choice.better->short_text, choice.better->index, chosen_gid_text(choice)),
            "Make NCCL_IB_ADDR_FAMILY and NCCL_IB_ADDR_RANGE fit that address. IPv6 needs "
            "NCCL_IB_ADDR_FAMILY=AF_INET6."};
  }
  const Measurement& version = finding.measured("roce_version");
  const bool has_address = choice.chosen != nullptr && !choice.chosen->is_link_local();
  return {fmt::format("The port has no RoCE v{} GID with a configured address. At index {} it would get {}.",
                      version.limit.text(), choice.index, chosen_gid_text(choice)),
          has_address
              ? fmt::format("Enable that version of RoCE on the adapter, or set NCCL_IB_ROCE_VERSION_NUM={}.",
                            version.value.text())
              : advice};
}

constexpr Rule no_gid_rule{
    .name = "no_gid",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: a RoCE port has no GID with a configured address that the workload would use. It "
        "is only info if another port is usable and nothing is set for NCCL.",
    .method =
        "NCCL tries every port, so one without a GID is a warning once a variable is set for it. "
        "NCCL_VERSION does not count, because every CUDA image sets it. A GID that is not routable is a "
        "warning too. Ports that NCCL_IB_HCA or --exclude leaves out are not checked.",
    .matters = "Connections fail when they are set up, or reach only peers that need no router.",
    .advice =
        "Give the workload an interface on this adapter with an IP address: a VF, a macvlan or ipvlan, or "
        "the host's network.",
    .word = word_no_gid,
    .drains = never,
};

Sentences word_wrong_index(const Finding& finding) {
  const auto& choice = finding.detail_as<GidChoice>();
  return {fmt::format("NCCL_IB_GID_INDEX is {}, which on this port is {}. Its address {} is at index {}.",
                      choice.index, chosen_gid_text(choice), choice.better->short_text, choice.better->index),
          fmt::format("{} With an older NCCL, set it to {}.", finding.rule->advice, choice.better->index)};
}

constexpr Rule wrong_gid_index_rule{
    .name = "wrong_gid_index",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: NCCL_IB_GID_INDEX names an empty entry of a RoCE port, or a lesser one than the "
        "port has.",
    .matters =
        "NCCL applies the index to every adapter, and indexes differ between hosts and pods. Connections "
        "then fail, often with error 12.",
    .advice = "Unset NCCL_IB_GID_INDEX, since NCCL 2.21 and later find each port's entry by themselves.",
    .word = word_wrong_index,
    .drains = never,
};

Sentences word_foreign_gid(const Finding& finding) {
  const GidEntry& gid = *finding.detail_as<GidChoice>().chosen;
  return {fmt::format(
      "It would use the GID {} of {}, which is outside its network namespace. This kernel allows that.",
      gid.short_text, gid.netdev.value_or(""))};
}

constexpr Rule foreign_gid_rule{
    .name = "foreign_gid",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: the GID that the workload would use belongs to an interface outside its network "
        "namespace. It is only info.",
    .matters =
        "Linux's own drivers allow that, but NVIDIA's do not, and the RDMA connection manager needs an "
        "address in the namespace.",
    .advice =
        "Nothing, if the workload runs. Otherwise give it an interface on this adapter, and name its subnet "
        "in NCCL_IB_ADDR_RANGE.",
    .word = word_foreign_gid,
    .drains = never,
};

Finding gid_finding(const WorkloadFacts& facts, const Rule& rule, Severity severity,
                    const GidChoice& choice) {
  const auto& [port, index, chosen, is_routable, better] = choice;
  Finding finding = finding_at(
      rule, severity, facts.place(*port),
      {{"gid_index", index, better != nullptr ? Value(better->index) : Value()},
       {"gid", chosen != nullptr ? Value(chosen->short_text) : Value(),
        better != nullptr ? Value(better->short_text) : Value()},
       {"roce_version", chosen != nullptr ? chosen->roce_version() : std::nullopt, facts.nccl.roce_version},
       {"netdev", chosen != nullptr ? chosen->netdev : std::nullopt},
       {"gids", port->gids ? port->gids->size() : 0}});
  finding.detail = choice;
  return finding;
}

void judge_network(const WorkloadFacts& facts, Findings& findings) {
  const NcclSettings& nccl = facts.nccl;
  const bool is_on_efa = facts.has_only_efa && !facts.given.empty();
  const bool misses_rdma =
      equals_ignoring_case(nccl.network, "Socket") || (is_on_efa && equals_ignoring_case(nccl.network, "IB"));
  const bool has_plugin = is_on_efa || (!nccl.network.empty() && !equals_ignoring_case(nccl.network, "IB"));
  if (!misses_rdma && (!nccl.is_disabled || has_plugin)) return;
  findings.emplace_back(finding_at(nccl_disabled_rule, Severity::warning, facts.whole)).detail =
      misses_rdma ? Setting{nccl.origin_of("NCCL_NET"), nccl.network}
                  : Setting{nccl.origin_of("NCCL_IB_DISABLE")};
}

void judge_link_layers(const WorkloadFacts& facts, Findings& findings) {
  const auto infiniband =
      static_cast<size_t>(std::ranges::count_if(facts.verbs_ports, &HostPort::is_infiniband));
  const auto ethernet = static_cast<size_t>(std::ranges::count_if(facts.verbs_ports, &HostPort::is_ethernet));
  if (facts.nccl.adapters.empty() || infiniband == 0 || ethernet == 0) return;
  const std::string odd = ethernet <= infiniband ? "Ethernet" : "InfiniBand";
  Finding finding = finding_at(mixed_link_layers_rule, Severity::warning, facts.whole, {{"link_layer", odd}});
  for (const HostPort* port : facts.verbs_ports) {
    if (port->link_layer == odd) finding.members.push_back({facts.place(*port)});
  }
  finding.detail = Setting{facts.nccl.origin_of("NCCL_IB_HCA"), facts.nccl.adapters};
  findings.push_back(std::move(finding));
}

void judge_partitions(const WorkloadFacts& facts, Findings& findings) {
  for (const LimitedPartition& limited : facts.workload.limited_partitions) {
    for (const HostPort* port : facts.verbs_ports) {
      if (port->device == limited.device && port->number == limited.port)
        findings.push_back(
            finding_at(limited_pkey_rule, facts.nccl.in_use ? Severity::warning : Severity::info,
                       facts.place(*port), {{"pkey_index", facts.nccl.pkey_index, limited.full_index}}));
    }
  }
}

Findings find_nccl_faults(const WorkloadFacts& facts) {
  Findings findings;
  for (const GidChoice& choice : facts.gids) {
    if (choice.is_routable) {
      const auto& netdev = choice.chosen->netdev;
      if (netdev && !facts.workload.netdevs.contains(*netdev))
        findings.push_back(gid_finding(facts, foreign_gid_rule, Severity::info, choice));
      continue;
    }
    const bool is_index_at_fault = facts.nccl.gid_index && choice.better != nullptr;
    Severity severity = choice.chosen == nullptr ? Severity::critical : Severity::warning;
    // NCCL uses every port that it can open, and one that fails ends the job.
    if (!facts.usable.empty() && !is_index_at_fault)
      severity = facts.nccl.in_use ? Severity::warning : Severity::info;
    findings.push_back(
        gid_finding(facts, is_index_at_fault ? wrong_gid_index_rule : no_gid_rule, severity, choice));
  }
  judge_network(facts, findings);
  judge_link_layers(facts, findings);
  judge_partitions(facts, findings);
  return findings;
}

}  // namespace

const WorkloadFamily nccl_family{{&nccl_disabled_rule, &no_gid_rule, &wrong_gid_index_rule, &foreign_gid_rule,
                                  &mixed_link_layers_rule, &limited_pkey_rule},
                                 find_nccl_faults};

}  // namespace rdmakit
