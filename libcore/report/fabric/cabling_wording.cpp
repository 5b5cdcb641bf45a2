#include <cctype>

#include "base/text.hpp"
#include "report/fabric/gaps.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

using Hosts = std::vector<std::string>;

std::string gap_evidence(const Sweep& sweep, const Gap& gap) {
  std::string text = gap_sentence(sweep, gap) + ".";
  if (!text.starts_with(gap.name) || gap.name.empty())
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

/// A group's hosts, or else its first places.
std::string some_members(const FabricFinding& finding, const Hosts& hosts) {
  if (!hosts.empty()) return short_hostlist(hosts);
  FabricEnds firsts;
  for (const FabricEnds& member : finding.members)
    firsts.insert(firsts.end(), member.begin(), member.begin() + (member.empty() ? 0 : 1));
  return some_ends(firsts, 4);
}

Sentences word_outage(const FabricFinding& finding) {
  const bool is_silent = finding.is(FabricRule::silent_switch);
  const uint64_t cables = whole_measure(finding, "cables");
  const bool is_one = finding.related.size() == 1;
  std::string evidence = fmt::format(
      "{} {} on {}.",
      is_one ? (cables == 1 ? "The switch beyond it" : "The switch")
             : counted(finding.related.size(), "switch"),
      is_silent ? (is_one ? "does not answer" : "do not answer") : (is_one ? "has no link" : "have no link"),
      counted(cables, "cable"));
  if (const uint64_t cut_off = whole_measure(finding, "nodes_cut_off"); cut_off > 0) {
    evidence += fmt::format(" Cut off behind {}: {}, such as {}.", is_one ? "it" : "them",
                            counted(cut_off, "node"), end_text(finding.members[cables][0]));
  }
  if (cables == 1)
    return {evidence,
            "It has only this cable, so the fault may be in the cable or in the switch. Check both."};
  return {evidence,
          is_one || is_silent ? "" : "If they went at the same time, check the power that they share."};
}

Sentences word_unnamed_group(const FabricFinding& finding, const Hosts& hosts) {
  if (finding.ends.empty())
    return {fmt::format("Nothing answers beyond {}: {}.", counted(finding.members.size(), "port"),
                        some_members(finding, hosts))};
  const std::string_view guess = finding.is(FabricRule::silent_switch) ? "They are cabled like one switch."
                                 : finding.sign == Sign::like_a_host
                                     ? "They are cabled like the adapters of one host."
                                     : "They could be one switch, one host or several hosts.";
  return {fmt::format("Nothing answers beyond this port, nor beyond {} up to {}. {}",
                      counted(finding.members.size() - 1, "other port"), end_text(finding.members.back()[0]),
                      guess),
          finding.is(FabricRule::silent_switch) ? "Follow the cable, and check that switch's console and "
                                                  "M_Key (-y). With --expect, it would be named."
                                                : ""};
}

Sentences word_silent_node(const Sweep& sweep, const FabricFinding& finding, const Hosts& hosts) {
  if (finding.ends.empty() && !finding.members.empty()) {
    return {fmt::format("{} are up, and nothing answers beyond them: {}.",
                        counted(finding.members.size(), "link"), some_members(finding, hosts)),
            "So many failures suggest a common cause: check the M_Key (-y), and what these nodes share, such "
            "as a "
            "job or an update."};
  }
  if (!finding.members.empty())
    return {fmt::format("{} of {} are up, and none of its adapters answers.",
                        counted(finding.members.size(), "link"), short_hostlist(hosts)),
            "See whether the host has hung or has an M_Key (-y)."};
  if (!finding.related.empty())
    return {fmt::format("The link is up, but {} does not answer across it.", end_text(finding.related[0]))};
  return {finding.gap != nullptr ? gap_evidence(sweep, *finding.gap)
                                 : "The link is up, but the node beyond it does not answer.",
          "See whether that node has hung or has an M_Key (-y). With --expect, it would be named."};
}

Sentences word_down_cable(const FabricFinding& finding, const Hosts& hosts) {
  if (!finding.members.empty()) {
    return {fmt::format("{} of {} are down.", counted(finding.members.size(), "link"),
                        some_members(finding, hosts)),
            fmt::format("See whether {} off or booting. The cables are unlikely to have failed together.",
                        hosts.size() == 1 ? "the host is" : "the hosts are")};
  }
  const PortRef port = finding.related[0].port;
  if (port->physical_state == PhysicalState::unknown) return {"The link is down."};
  return {fmt::format("The link is down: {} is {}.", port_text(port), to_string(port->physical_state)),
          port->physical_state == PhysicalState::disabled
              ? "The port was disabled; enable it if that was not meant."
              : ""};
}

/// Errors from before a link was lost tell a dying cable from a host that was switched off.
Sentences with_damage(Sentences sentences, const FabricFinding& finding) {
  if (finding.sign != Sign::damaged) return sentences;
  sentences.evidence += " " + counters_evidence(finding);
  if (finding.severity == Severity::critical)
    sentences.advice = "These errors point to the cable: reseat and clean both ends, or replace it.";
  return sentences;
}

Sentences word_unread(const Sweep& sweep, const FabricFinding& finding) {
  const std::string first = gap_evidence(sweep, *finding.gap);
  const std::string evidence =
      finding.members.empty()
          ? first
          : fmt::format("{} gave no counters. The first: {}", counted(finding.members.size(), "node"), first);
  if (finding.sign == Sign::lost_route)
    return {evidence, "Its route may cross a link that was lost; check that the subnet manager reroutes."};
  const bool is_flood =
      finding.ends.empty() && !finding.members.empty() && finding.is(FabricRule::unread_node);
  return {evidence, is_flood ? "So many failures suggest a fault in routing or access: check the subnet "
                               "manager, --pkey-index, --sl and any cache."
                             : ""};
}

Sentences word_lossy_path(const FabricFinding& finding) {
  std::string evidence =
      fmt::format("Management packets are getting lost: {:.0f}% of {} queries got no reply.",
                  100 * static_cast<double>(finding.measured("share_lost").number().value_or(0)),
                  with_commas(whole_measure(finding, "queries_sent")));
  if (!finding.members.empty())
    evidence += fmt::format(" Because of that, {} could not be read, and may well be healthy.",
                            counted(finding.members.size(), "place"));
  return {evidence};
}

Sentences word_degraded(const FabricFinding& finding) {
  const LinkRate rate = link_of(finding.ends[0].port).rate().value_or(LinkRate());
  const LinkRate due = finding.due_rate.value_or(rate);
  const std::string basis = finding.sign == Sign::enabled ? "Both ends have enabled"
                            : finding.sign == Sign::earlier
                                ? "It used to run at"
                                : fmt::format("Similar links of {} run at", end_text(finding.related[0]));
  return {fmt::format("It runs at {} ({} Gb/s). {} {} ({} Gb/s).", rate.text(), rate.gbps(), basis,
                      due.text(), due.gbps()),
          finding.severity == Severity::info && !finding.acknowledged
              ? "Nothing, if it was split or slowed on purpose."
          : rate.width < due.width ? "Not all lanes came up. Reseat the cable; if it stays slow, replace it."
                                   : ""};
}

std::optional<Sentences> word_address_finding(const FabricFinding& finding, const Hosts& hosts) {
  using enum FabricRule;
  if (finding.is(duplicate_guid)) {
    return Sentences{fmt::format("The node beyond this port has the same GUID, {}, as {}.",
                                 finding.gap->reason,
                                 finding.related.empty() ? "another node" : finding.related[0].node->name)};
  }
  if (finding.is(duplicate_lid))
    return Sentences{fmt::format("LID {} is in use more than once.", whole_measure(finding, "lid"))};
  const std::string links = counted(finding.members.size(), "link");
  if (finding.is(no_lid)) {
    if (finding.ends.empty())
      return Sentences{fmt::format("No LID was given on {}: {}.", links, some_members(finding, hosts))};
    return Sentences{fmt::format("{} has no LID, so nothing can be sent to it.", finding.gap->name)};
  }
  if (!finding.is(link_not_active)) return std::nullopt;
  if (!finding.members.empty())
    return Sentences{
        fmt::format("{}{} are up, but not active.", links, finding.ends.empty() ? "" : " of this switch")};
  return Sentences{fmt::format("The link is up but stuck in state {}, so it carries no traffic.",
                               to_string(port_state_from_code(whole_measure(finding, "state"))))};
}

}  // namespace

std::optional<Sentences> word_cabling_finding(const Sweep& sweep, const FabricFinding& finding,
                                              const Hosts& hosts) {
  using enum FabricRule;
  if (finding.is(lossy_management)) return word_lossy_path(finding);
  if (finding.is(silent_ports) || (finding.is(silent_switch) && finding.related.empty()))
    return word_unnamed_group(finding, hosts);
  if (finding.is(silent_switch) || finding.is(switch_down)) return word_outage(finding);
  if (finding.is(silent_node)) return with_damage(word_silent_node(sweep, finding, hosts), finding);
  if (finding.is(cable_down) || finding.is(host_down))
    return with_damage(word_down_cable(finding, hosts), finding);
  if (finding.is(link_lost_in_sweep)) {
    return with_damage({finding.members.empty() ? "The link went down during the sweep."
                                                : fmt::format("{} of this host went down during the sweep.",
                                                              counted(finding.members.size(), "link"))},
                       finding);
  }
  if (finding.is(no_link)) return with_damage({"No selected port has a link."}, finding);
  if (finding.is(silent_elsewhere))
    return Sentences{
        fmt::format("Nothing answers beyond {}, where another adapter of a selected host could be.",
                    some_members(finding, {}))};
  if (finding.is(unread_node) || finding.is(stale_topology)) return word_unread(sweep, finding);
  if (finding.is(node_not_found))
    return Sentences{fmt::format("Not on the fabric: {}.", finding.members.empty()
                                                               ? end_text(finding.ends[0])
                                                               : some_members(finding, {}))};
  if (finding.is(node_replaced)) {
    const Node& now = *finding.related[0].node;
    const Node& before = *finding.related[1].node;
    return Sentences{fmt::format("{} ({}) is connected where {}{} should be.", now.name, guid_text(now.guid),
                                 before.name,
                                 is_stand_in(before.guid) ? "" : " (" + guid_text(before.guid) + ")")};
  }
  if (finding.is(link_degraded)) return word_degraded(finding);
  return word_address_finding(finding, hosts);
}

}  // namespace rdmakit
