// Hosts with fewer or more adapters than their type.
#include <algorithm>

#include "analysis/consensus.hpp"
#include "rules/fleet/common.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

struct OtherAdapters {
  std::string names;
  size_t peers = 0;
};

std::optional<Group> by_adapters(const Finding& finding) {
  return Group{fmt::format("{} {} {}", to_string(finding.severity), finding.detail_as<OtherAdapters>().names,
                           finding.measured("ports").limit.text())};
}

Sentences word_fewer_adapters(const Finding& finding) {
  const auto& [names, peers] = finding.detail_as<OtherAdapters>();
  const Measurement& ports = finding.measured("ports");
  return {fmt::format("{}: {} of {} ports; {} {} too.{}", hosts_text(finding.hosts()), ports.value.text(),
                      ports.limit.text(), others_have(peers), names,
                      ports.count() > 0 ? " If the rest have moved up, it is another that is gone." : "")};
}

constexpr Rule fewer_adapters_rule{
    .name = "fewer_adapters",
    .kind = FindingKind::missing,
    .fires =
        "A host lacks an adapter that most hosts of its type have. It is info if nearly as many lack it as "
        "have it, unless it has none at all.",
    .method =
        "A host that lacks an adapter, or has one of another model, stays in its type, with three "
        "exceptions. It is named for another role, as login1 is among gpu001 to gpu064. Most of its adapters "
        "are of other models. Or it has some adapters, and more than three hosts and more than one in ten "
        "differ in the very same way; if the difference is in more than a quarter of the adapters, four "
        "hosts are enough.",
    .matters = "Jobs that use all rails fail there, or all their hosts run at its pace.",
    .advice = "Look for the adapter with lspci, and for its driver's errors in the kernel log.",
    .word = word_fewer_adapters,
    .groups = {by_adapters},
    .closing = Closing::not_kept,
};

Sentences word_more_adapters(const Finding& finding) {
  const Measurement& ports = finding.measured("ports");
  const auto& [names, peers] = finding.detail_as<OtherAdapters>();
  return {fmt::format("{}: {} ports, with {}; {} {}.", hosts_text(finding.hosts()), ports.value.text(), names,
                      others_have(peers), ports.limit.text())};
}

constexpr Rule more_adapters_rule{
    .name = "more_adapters",
    .kind = FindingKind::drift,
    .fires = "A host has an RDMA adapter that most hosts of its type lack. It is info.",
    .matters = "A job that does not name its adapters may take that one too.",
    .advice =
        "If it is not meant for jobs, turn its RDMA off, or leave it out of the snapshot with --exclude.",
    .word = word_more_adapters,
    .groups = {by_adapters},
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule smaller_type_rule{
    .name = "smaller_type",
    .kind = FindingKind::missing,
    .fires =
        "Many hosts are built and named like a larger type, but all lack the same adapters. It is info, and "
        "blames no host.",
    .matters = "They were probably built so. If not, a driver or a setting of their BIOS hides the adapters.",
    .advice = "Nothing, if that is meant. Otherwise look for the adapters with lspci.",
    .word = [](const Finding& finding) { return Sentences{finding.detail_as<std::string>()}; },
    .drains = never,
    .closing = Closing::not_kept,
};

Finding smaller_type_finding(const HostType& type, const HostType& fuller) {
  Finding finding(smaller_type_rule, Severity::info);
  finding.measure(type.members[0].host->place(), "ports", type.positions.size(), fuller.positions.size());
  finding.detail =
      fmt::format("{} have {} of the {} ports that {} others have, and count as a type of their own.",
                  hosts_text(hosts_of_type(type)), type.positions.size(), fuller.positions.size(),
                  with_commas(fuller.members.size()));
  return finding;
}

std::string names_with_slots(const std::vector<const FleetPort*>& ports) {
  constexpr size_t most_named = 4;
  std::vector<std::string> names;
  for (const FleetPort* port : ports) {
    const std::string& slot = port->setting("slot");
    names.push_back(slot.empty() ? port->name() : fmt::format("{} at {}", port->name(), slot));
  }
  return some_of(std::move(names), most_named);
}

void judge_adapter_counts(const HostType& type, Findings& findings) {
  const size_t due = type.positions.size();
  std::vector<size_t> having(due);
  size_t without_extra = 0;
  for (const HostType::Member& member : type.members) {
    for (size_t position = 0; position < due; ++position)
      having[position] += member.ports[position] != nullptr ? 1U : 0U;
    without_extra += member.extra.empty() ? 1U : 0U;
  }
  for (const HostType::Member& member : type.members) {
    std::vector<const FleetPort*> lacking;
    size_t peers = 0;
    for (size_t position = 0; position < due; ++position) {
      if (member.ports[position] != nullptr) continue;
      lacking.push_back(type.positions[position]);
      peers = std::max(peers, having[position]);
    }
    const auto add = [&](const Rule& rule, Severity severity, size_t count, OtherAdapters detail) {
      findings.push_back(finding_at(rule, severity, member.host->place(), {{"ports", count, due}}));
      findings.back().detail = std::move(detail);
    };
    const auto is_of_a_loss = [](const OwnFinding& own) {
      return own.kind == to_string(FindingKind::missing);
    };
    if (!lacking.empty() && !reports_itself(*member.host, is_of_a_loss)) {
      add(fewer_adapters_rule,
          member.host->ports.empty() || are_outnumbered(type.members.size() - peers, peers)
              ? Severity::warning
              : Severity::info,
          due - lacking.size(), {names_with_slots(lacking), peers});
    }
    if (!member.extra.empty())
      add(more_adapters_rule, Severity::info, member.host->ports.size(),
          {names_with_slots(member.extra), without_extra});
  }
}

Findings find_other_adapter_counts(const FleetFacts& facts) {
  Findings findings;
  for (const HostType& type : facts.types) {
    judge_adapter_counts(type, findings);
    if (type.fuller_type) findings.push_back(smaller_type_finding(type, facts.types[*type.fuller_type]));
  }
  return findings;
}

}  // namespace

const FleetFamily adapter_counts_family{{&fewer_adapters_rule, &more_adapters_rule, &smaller_type_rule},
                                        find_other_adapter_counts};

}  // namespace rdmakit
