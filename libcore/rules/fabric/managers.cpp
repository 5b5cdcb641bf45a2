#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/fabric/naming.hpp"
#include "model/fabric/subnets.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {

// The subnet manager: there must be one master, and every port must follow it.
namespace {

/// Those that the sentences speak of.
struct Managers {
  SubnetManagers list;
  bool has_no_master = false;  ///< None of the others answers as one.
  bool is_first_silence = false;
};

std::string managers_text(const Finding& finding) {
  std::vector<std::string> texts;
  for (const SubnetManager& manager : finding.detail_as<Managers>().list)
    texts.push_back(manager_text(manager));
  return join(texts, " and ");
}

/// Adds what the finding's members are waiting for.
Sentences with_those_waiting(Sentences sentences, const Finding& finding) {
  size_t strays = 0;
  for (const Finding& part : finding.parts) {
    if (part.role == Role::member && part.rule->kind == FindingKind::subnet_manager)
      strays += std::max<size_t>(part.member_count(), 1);
  }
  if (const size_t waiting = finding.member_count() - strays; waiting > 0)
    sentences.evidence +=
        fmt::format(" Links and switches that wait to be activated: {}.", with_commas(waiting));
  if (strays > 0)
    sentences.evidence += fmt::format(" Ports that still follow another master: {}.", with_commas(strays));
  return sentences;
}

/// An entry for a host does not excuse a fabric that nobody manages.
Cover cover_if_managed(const Finding& finding) {
  const auto* managers = finding.detail_if<Managers>();
  return finding.severity == Severity::critical || (managers != nullptr && managers->has_no_master)
             ? Cover()
             : cover_by_all_ends(finding);
}

struct MissingMaster {
  std::optional<SubnetManager> successor;
  std::optional<Place> former;
  std::optional<Lid>
      out_of_reach;  ///< The former one's address, if it may be among the nodes that do not answer.
};

Sentences word_missing_master(const MissingMaster& missing) {
  if (missing.out_of_reach) {
    return {
        fmt::format(
            "No master answers. Ports follow LID {}, which may be among the nodes that cannot be reached.",
            *missing.out_of_reach),
        "Look at that node first. Start another manager only once you know that this one is gone."};
  }
  if (const auto& next = missing.successor) {
    return {fmt::format("No subnet manager is master. The one on {} is {}.", manager_text(*next),
                        next->state == ManagerState::standby ? "on standby" : "still discovering the fabric"),
            "Run again in a minute, by when it should have taken over. If not, look in its log."};
  }
  return {"No subnet manager is running." +
          (missing.former ? " The last was on " + missing.former->text() + "." : "")};
}

constexpr Rule no_manager_rule{
    .name = "no_manager",
    .kind = FindingKind::subnet_manager,
    .fires =
        "No subnet manager is master. It is critical. It is only a warning while another one is about to "
        "take over, or if the last master may be among nodes that do not answer. Links that wait to be "
        "activated are listed under it.",
    .matters =
        "Traffic keeps using the old routes. But new links are not activated, broken routes are not "
        "repaired, and programs that look up paths cannot connect.",
    .advice =
        "Start the subnet manager (opensm, UFM, or the one in a managed switch), and look in its log for why "
        "it stopped.",
    .word =
        [](const Finding& finding) {
          return with_those_waiting(word_missing_master(finding.detail_as<MissingMaster>()), finding);
        },
    .cause = Cause::manager,
    .drains = never,
    .needs = Needs::managers,
};

Sentences word_silent_manager(const Finding& finding) {
  const bool is_first = finding.detail_as<Managers>().is_first_silence;
  return with_those_waiting(
      {fmt::format("The subnet manager on {} does not answer.{}", managers_text(finding),
                   is_first ? " It may only be busy with computing routes." : ""),
       is_first ? "Run again in a minute. If the fabric has an M_Key, give it with -y." : ""},
      finding);
}

constexpr Rule silent_manager_rule{
    .name = "silent_manager",
    .kind = FindingKind::subnet_manager,
    .fires =
        "A port says that it runs a subnet manager, but that manager does not answer within about 5 seconds. "
        "It is a warning, since one that is computing routes may be as slow. It is critical if it was silent "
        "at the baseline too, and no other answers as master.",
    .method =
        "Every live check asks each subnet manager for its state, whatever the selection, and asks a silent "
        "one again at the end of the sweep. An answer proves only that the manager's process is alive, and "
        "not that it is doing its job. Having no standby is no fault.",
    .matters =
        "A hung manager repairs nothing. A healthy one may also stay silent if it is protected by an M_Key, "
        "the password for subnet management.",
    .advice =
        "If the fabric has an M_Key, give it with -y. Otherwise look at the manager's process and its log "
        "before you restart it.",
    .word = word_silent_manager,
    .cause = Cause::manager,
    .follows = {Cause::lossy_path},
    .drains = never,
    .cover = cover_if_managed,
    .needs = Needs::managers,
};

Sentences word_two_masters(const Finding& finding) {
  return with_those_waiting(
      {fmt::format("The subnet managers on {} each claim to be master.", managers_text(finding))}, finding);
}

constexpr Rule two_masters_rule{
    .name = "two_masters",
    .kind = FindingKind::subnet_manager,
    .fires = "More than one subnet manager says that it is master. It is critical.",
    .matters = "Each overwrites the other's addresses and routes, so connections break again and again.",
    .advice =
        "If it lasts longer than a handover, stop the one that should not run. Managers with different "
        "sm_key settings ignore each other.",
    .word = word_two_masters,
    .cause = Cause::manager,
    .drains = never,
    .cover = cover_if_managed,
    .needs = Needs::managers,
};

Sentences word_strays(const Finding& finding) {
  const size_t count = finding.members.size();
  return {fmt::format("The master is on {}, but {} LID {} as the master's address.", managers_text(finding),
                      count == 0 ? "this port has" : counted(count, "port") + " have",
                      finding.measured("sm_lid").count())};
}

constexpr Rule other_master_rule{
    .name = "other_master",
    .kind = FindingKind::subnet_manager,
    .fires = "Active ports have a subnet manager's address (LID) that is not the master's.",
    .matters = "They send their path queries and their reports of changes to the wrong place.",
    .advice =
        "Run again, since a handover looks the same. If it lasts, look in the master's log for ports that it "
        "cannot configure, and for a second manager.",
    .word = word_strays,
    .follows = {Cause::manager},
    .drains = never,
    .needs = Needs::managers,
};

struct Failover {
  SubnetManager master;
  SubnetManager former;
};

Sentences word_failover(const Finding& finding) {
  const auto& failover = finding.detail_as<Failover>();
  const auto silent = std::ranges::find(finding.parts, &silent_manager_rule, &Finding::rule);
  const SubnetManager& former =
      silent != finding.parts.end() ? silent->detail_as<Managers>().list[0] : failover.former;
  return with_those_waiting(
      {fmt::format("The master is now on {}. It was on {}{}.", manager_text(failover.master),
                   manager_text(former), former.is_silent() ? ", which does not answer" : "")},
      finding);
}

constexpr Rule manager_failover_rule{
    .name = "manager_failover",
    .kind = FindingKind::subnet_manager,
    .fires = "A different subnet manager is master than at the baseline.",
    .matters = "The old master may have failed, and the new one may route differently.",
    .advice = "If nobody moved it, find out what happened to the old master.",
    .word = word_failover,
    .cause = Cause::manager,
    .drains = never,
    .closing = Closing::after_a_while,
};

Finding about_managers(const Facts& facts, const Rule& rule, Severity severity,
                       const SubnetManagers& managers) {
  Finding finding(rule, severity);
  for (const SubnetManager& manager : managers) {
    Place at;
    if (const NodeRef node = facts.sweep.topology->find_node(manager.guid)) {
      const PortRef port = node->is_switch() ? PortRef() : node.port(manager.port.value_or(0));
      at = finding.ends.emplace_back(port ? facts.place(port) : facts.place(node));
    }
    if (manager.lid) finding.measure(at, "lid", manager.lid);
    if (manager.priority) finding.measure(at, "priority", manager.priority);
  }
  finding.detail = Managers{managers};
  return finding;
}

/// A switch counts once.
std::vector<Endpoint> active_followers(const Sweep& sweep, const std::string& subnet) {
  std::vector<Endpoint> followers;
  std::set<NodeRef> switches;
  for (const PortRef port : listed_ports(sweep)) {
    if (port->state != PortState::active || !port->master_lid || port->subnet != subnet) continue;
    if (!port.node()->is_switch() || switches.insert(port.node()).second) followers.emplace_back(port);
  }
  return followers;
}

Finding missing_master(const Facts& facts, const std::string& subnet, const SubnetManagers& managers) {
  const Sweep& sweep = facts.sweep;
  MissingMaster missing;
  const auto next = std::ranges::find_if(
      managers, [](const SubnetManager& each) { return each.state != ManagerState::inactive; });
  if (next != managers.end()) missing.successor = *next;
  if (const auto followers =
          sweep.cabling_is_cached ? std::vector<Endpoint>() : active_followers(sweep, subnet);
      !followers.empty()) {
    const auto lid = followers[0].port->master_lid;
    const auto ports = sweep.topology->ports();
    const auto former =
        std::ranges::find_if(ports, [&](PortRef port) { return port->lid == lid && port->subnet == subnet; });
    if (former != ports.end()) {
      missing.former = facts.place(Endpoint(*former));
    } else if (sweep.has_gap(GapKind::silent_neighbor) || sweep.has_gap(GapKind::node_query)) {
      missing.out_of_reach = lid;
    }
  }
  Finding finding(no_manager_rule,
                  missing.successor || missing.out_of_reach ? Severity::warning : Severity::critical);
  finding.measure({}, "masters", 0, 1);
  if (missing.out_of_reach) finding.measure({}, "lid", missing.out_of_reach);
  finding.detail = missing;
  return finding;
}

void add_strays(const Facts& facts, const SubnetManager& master, Findings& findings) {
  // A cache's adapters are not asked again.
  if (!master.lid || facts.sweep.cabling_is_cached) return;
  Finding finding(other_master_rule, Severity::warning);
  for (const Endpoint& follower : active_followers(facts.sweep, master.subnet)) {
    if (follower.port->master_lid == master.lid) continue;
    finding.members.push_back({facts.place(follower)});
    finding.measure(facts.place(follower), "sm_lid", follower.port->master_lid, master.lid);
  }
  if (finding.members.empty()) return;
  if (finding.members.size() == 1) finding.ends = std::exchange(finding.members, {})[0];
  finding.detail = Managers{{master}};
  findings.push_back(std::move(finding));
}

void add_failover(const Facts& facts, const SubnetManager& master, Findings& findings) {
  const Sweep* baseline = facts.evidence.baseline;
  const auto former =
      masters_among(managers_on(master.subnet, baseline != nullptr ? baseline->managers : std::nullopt));
  // A master whose node was not found is known only by its port's GUID, which the baseline does not give.
  const auto is_same = [&](const SubnetManager& each) {
    return each.port && master.port ? each.has_place_of(master) : each.lid == master.lid;
  };
  if (former.empty() || std::ranges::any_of(former, is_same)) return;
  findings.push_back(about_managers(facts, manager_failover_rule, Severity::warning, {master}));
  findings.back().detail = Failover{master, former[0]};
}

Finding about_silent_managers(const Facts& facts, const SubnetManagers& silent, bool has_no_master) {
  const Sweep* baseline = facts.evidence.baseline;
  const auto is_silent_again = [&](const SubnetManager& former) {
    return former.is_silent() &&
           std::ranges::any_of(silent, [&](const auto& now) { return now.has_place_of(former); });
  };
  const bool is_again =
      baseline != nullptr && baseline->managers && std::ranges::any_of(*baseline->managers, is_silent_again);
  Finding finding = about_managers(
      facts, silent_manager_rule, has_no_master && is_again ? Severity::critical : Severity::warning, silent);
  finding.detail = Managers{silent, has_no_master, has_no_master && !is_again};
  return finding;
}

Findings judge_managers(const Facts& facts, const std::string& subnet) {
  Findings findings;
  const SubnetManagers managers = managers_on(subnet, facts.sweep.managers);
  const SubnetManagers masters = masters_among(managers);
  SubnetManagers silent = managers;
  std::erase_if(silent, [](const SubnetManager& each) { return !each.is_silent(); });
  if (!silent.empty()) {
    findings.push_back(about_silent_managers(facts, silent, masters.empty()));
  } else if (masters.empty()) {
    findings.push_back(missing_master(facts, subnet, managers));
  }
  if (masters.size() > 1) {
    findings.push_back(about_managers(facts, two_masters_rule, Severity::critical, masters));
  } else if (masters.size() == 1) {
    add_failover(facts, masters[0], findings);
    add_strays(facts, masters[0], findings);
  }
  for (Finding& finding : findings) {
    const bool is_about_master =
        finding.severity == Severity::critical || finding.rule == &manager_failover_rule;
    if (is_about_master && facts.evidence.past) finding.since = facts.evidence.past->last_manager_change;
    // Each subnet's fault is its own.
    if (finding.ends.empty() && !subnet.empty()) finding.ends = {subnet_place(subnet)};
  }
  return findings;
}

Findings find_manager_faults(const Facts& facts) {
  Findings findings;
  if (!facts.sweep.managers) return findings;
  for (const std::string& subnet : subnets_of(*facts.sweep.topology))
    append(findings, judge_managers(facts, subnet));
  return findings;
}

bool is_former_master(const Finding& finding, const Finding& cause) {
  if (finding.rule != &silent_manager_rule || cause.rule != &manager_failover_rule) return false;
  const SubnetManagers& silent = finding.detail_as<Managers>().list;
  return silent.size() == 1 && silent[0].has_place_of(cause.detail_as<Failover>().former);
}

}  // namespace

const FabricFamily managers_family{
    {&no_manager_rule, &silent_manager_rule, &two_masters_rule, &other_master_rule, &manager_failover_rule},
    find_manager_faults};

/// Links wait in Init, and ports follow the old master, until a working master has come round to them.
void join_effects_of_managers(Findings& findings) {
  const auto subnet_of = [](const Finding& finding) {
    return finding.ends.empty() ? "" : finding.ends[0].subnet();
  };
  std::map<std::string, Finding*> causes;
  for (Finding& each : findings) {
    // Beside a master that answers, a silent manager explains nothing.
    if (each.rule->cause == Cause::manager &&
        (each.rule != &silent_manager_rule || each.detail_as<Managers>().has_no_master))
      causes.emplace(subnet_of(each), &each);
  }
  if (causes.empty()) return;
  take_each(findings, [&](Finding& finding) {
    const auto found = causes.find(subnet_of(finding));
    if (found == causes.end() || found->second->acknowledged) return false;
    Finding& cause = *found->second;
    const bool is_former = is_former_master(finding, cause);
    if (finding.acknowledged || (!is_former && !finding.rule->follows_from(Cause::manager))) return false;
    cause.nest(std::move(finding), is_former ? Role::effect : Role::member);
    return true;
  });
}

}  // namespace rdmakit
