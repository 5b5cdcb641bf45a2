// What the hosts' start-up lines show when they are compared. None of it is printed as an error.
#include <algorithm>
#include <map>

#include "analysis/consensus.hpp"
#include "base/text.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule lacks_adapter_rule{
    .name = "lacks_adapter",
    .kind = FindingKind::missing,
    .fires =
        "A host uses fewer adapters than most others, or none. The cause is the host, which is drained if "
        "the others far outnumber it.",
    .matters =
        "NCCL leaves out a port that is down without a word. The job is then slow, or its rails no longer "
        "match.",
    .advice = "Run rdmastat check on that host, which finds a link that is down or an adapter that is gone.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule tcp_fallback_rule{
    .name = "tcp_fallback",
    .kind = FindingKind::config,
    .fires =
        "NCCL uses sockets, or libfabric another provider than efa, in a job on several hosts. The cause is "
        "the configuration.",
    .matters = "The job runs many times slower, and prints no error.",
    .advice =
        "In this order: the container lacks the devices, the image lacks libibverbs or its driver, or "
        "NCCL_IB_DISABLE, NCCL_NET or NCCL_IB_HCA rules the adapters out. rdmans check in the job decides.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule gpudirect_off_rule{
    .name = "gpudirect_off",
    .kind = FindingKind::config,
    .fires = "NCCL copies through the host's memory, since GPUDirect is not available. It is info.",
    .matters = "That is slower on most machines.",
    .advice = "Run rdmastat check on that host.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

bool falls_back(const Clue& clue) {
  return (clue.sign == Sign::network && clue.text == "Socket") ||
         (clue.sign == Sign::provider && (clue.text == "tcp" || clue.text == "sockets"));
}

struct HostSetup {
  std::set<std::string> devices;
  size_t count = 0;
  Clues clues;
};

std::map<std::string, HostSetup> setups_by_host(const TriageFacts& facts) {
  const Clues fallbacks = facts.where(falls_back);
  const std::set<std::string> on_tcp = hosts_of(fallbacks);
  std::map<std::string, HostSetup> hosts;
  for (const Clue& clue : facts.clues) {
    const bool tells_count = (clue.sign == Sign::adapters && !clue.text.empty()) ||
                             (clue.sign == Sign::provider && clue.text == "efa" && clue.amount);
    // With EFA, NCCL's own search finds nothing on every host.
    if (clue.host().empty() ||
        !(tells_count || (clue.sign == Sign::no_adapter && on_tcp.contains(clue.host()))))
      continue;
    HostSetup& setup = hosts[clue.host()];
    if (clue.sign == Sign::adapters) setup.devices.merge(devices_in_list(clue));
    setup.count = std::max<size_t>({setup.count, setup.devices.size(), clue.amount.value_or(0)});
    setup.clues.push_back(&clue);
  }
  return hosts;
}

/// Returns those hosts.
std::set<std::string> add_lacking_hosts(const TriageFacts& facts, Findings& findings) {
  const auto hosts = setups_by_host(facts);
  Consensus<size_t> counts;
  Consensus<std::set<std::string>> names;
  for (const auto& [host, setup] : hosts) {
    counts.add(setup.count);
    names.add(setup.devices);
  }
  std::map<std::set<std::string>, std::map<size_t, Clues>> lacking;
  for (const auto& [host, setup] : hosts) {
    if (setup.count >= counts.usual()) continue;
    std::set<std::string> missing;
    // In pods, each host's adapters may have other names.
    if (std::ranges::includes(names.usual(), setup.devices))
      std::ranges::set_difference(names.usual(), setup.devices, std::inserter(missing, missing.end()));
    std::ranges::copy(setup.clues, std::back_inserter(lacking[missing][setup.count]));
  }
  const Clues variables = facts.with(Sign::variable);
  Consensus<std::string> choices;
  for (const Clue* each : variables) {
    if (each->name == "NCCL_IB_HCA") choices.add(each->text);
  }
  std::set<std::string> all;
  for (const auto& [missing, by_count] : lacking) {
    for (const auto& [count, clues] : by_count) {
      Lead lead{.cause = RootCause::host,
                .strength = Strength::suspect,
                .clues = clues,
                .hosts = hosts_of(clues),
                .explains_timeouts = true};
      const std::string others = counted(counts.agreeing(), "other host");
      const std::string subject = lead.hosts.size() > 1 ? "Each of " + who(clues) : who(clues);
      lead.headline = missing.empty() ? fmt::format("{} uses {}, against {} on {}.", subject,
                                                    counted(count, "adapter"), counts.usual(), others)
                                      : fmt::format("{} lacks {}, unlike {}.", subject,
                                                    join({missing.begin(), missing.end()}, ", "), others);
      lead.drains = are_outnumbered(lead.hosts.size(), counts.agreeing());
      const auto is_own_choice = [&](const Clue* each) {
        return each->name == "NCCL_IB_HCA" && lead.hosts.contains(each->host()) &&
               choices.count_of(each->text) < counts.agreeing();
      };
      if (const auto choice = std::ranges::find_if(variables, is_own_choice); choice != variables.end()) {
        lead.cause = RootCause::configuration;
        lead.drains = false;
        lead.advice =
            fmt::format("It has {}. If that is not meant, give it the others' value.", retell(**choice));
      }
      Places ends;
      for (const std::string& host : lead.hosts)
        ends.push_back(facts.directory.ends_of(host, missing.size() == 1 ? *missing.begin() : "").at(0));
      all.insert(lead.hosts.begin(), lead.hosts.end());
      findings.push_back(finding_of_lead(lacks_adapter_rule, std::move(lead), ends));
    }
  }
  return all;
}

void add_fallback(const TriageFacts& facts, const std::set<std::string>& lacking, Findings& findings) {
  Lead lead{.cause = RootCause::configuration, .strength = Strength::suspect};
  lead.clues =
      facts.where([&](const Clue& clue) { return falls_back(clue) && !lacking.contains(clue.host()); });
  const Clues sizes = facts.with(Sign::host_count);
  const bool is_one_host =
      facts.hosts.size() == 1 &&
      (!facts.incident.nodes.empty() ||
       (!sizes.empty() && std::ranges::all_of(sizes, [](const Clue* each) { return each->amount == 1U; })));
  if (lead.clues.empty() || is_one_host) return;
  lead.headline = fmt::format("NCCL fell back to TCP on {}.", who(lead.clues));
  const Clues reasons = facts.where([](const Clue& clue) {
    const bool rules_out = (clue.name == "NCCL_IB_DISABLE" && clue.text != "0") ||
                           (clue.name == "NCCL_NET" && equals_ignoring_case(clue.text, "socket"));
    return clue.sign == Sign::no_library || clue.sign == Sign::no_driver || rules_out;
  });
  if (!reasons.empty()) {
    lead.more = fmt::format("The likely reason is this: {}.", retell(*reasons[0]));
    lead.clues.insert(lead.clues.begin(), reasons[0]);
  }
  findings.push_back(finding_of_lead(tcp_fallback_rule, std::move(lead)));
}

Findings find_odd_setups(const TriageFacts& facts) {
  Findings findings;
  add_fallback(facts, add_lacking_hosts(facts, findings), findings);
  if (const Clues clues = facts.with(Sign::no_gpudirect); !clues.empty())
    findings.push_back(
        finding_of_lead(gpudirect_off_rule, {.cause = RootCause::configuration,
                                             .strength = Strength::aside,
                                             .headline = fmt::format("GPUDirect is off on {}.", who(clues)),
                                             .clues = clues}));
  return findings;
}

}  // namespace

const TriageFamily odd_setups_family{{&lacks_adapter_rule, &tcp_fallback_rule, &gpudirect_off_rule},
                                     find_odd_setups};

}  // namespace rdmakit
