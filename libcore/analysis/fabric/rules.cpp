#include "analysis/fabric/rules.hpp"

#include <array>

namespace rdmakit {
namespace {

struct FabricRuleRow {
  FabricRule id;
  Rule rule;
};

using Id = FabricRule;
using Kind = FindingKind;

// clang-format off
constexpr std::array<FabricRuleRow, static_cast<size_t>(Id::transmit_wait) + 1> fabric_rule_rows{{
  {Id::lossy_management, {"lossy_management", Kind::unreachable,
   "At least 2% of the sweep's queries to nodes that do answer were lost, and not just those to one node. It is a warning from 5%, or if something stayed unread.",
   "Silence then says nothing about a node or its cable, so what stayed unread is listed here and is not blamed.",
   "Check this host's own cable and whatever else scans the fabric. Then sweep from another host, or with more --retries."}},
  {Id::silent_switch, {"silent_switch", Kind::unreachable,
   "The links to a switch are up, and it answers on none of them. Without --expect, the silent ports must be cabled like another switch's, and be ports that lead to switches.",
   "The switch cannot be managed, and nothing behind it can be checked. It may still be forwarding traffic.",
   "Check the M_Key (-y) and the switch's console. Its hosts may still have traffic, so ask them before you reset it."}},
  {Id::silent_ports, {"silent_ports", Kind::unreachable,
   "Nothing answers beyond several ports that are cabled like one host or one switch, and their places do not prove a switch.",
   "It is probably one fault, but the node cannot be named.",
   "Follow one of the cables before you restart anything. With --expect, the node would be named."}},
  {Id::silent_node, {"silent_node", Kind::unreachable,
   "A link is up, and the node beyond it does not answer. The adapters of one host are one finding, and so are more than 16 nodes.",
   "The host has hung, is protected by an M_Key, or has a cable that loses nearly everything.",
   "See whether the node has hung or has an M_Key (-y). If it is well, reseat or replace the cable."}},
  {Id::silent_elsewhere, {"silent_elsewhere", Kind::unreachable,
   "Outside the selection, nothing answers beyond a port. It is always info.",
   "The silent node could be another adapter of a selected host.",
   "With --expect, it would be named."}},
  {Id::unread_node, {"unread_node", Kind::unreachable,
   "A node was found, but gave no error counters. More than 16 are one finding, and more than 2 if a link between switches was lost.",
   "Its ports were not judged. Counters are fetched by LID, so this depends on the subnet manager's routes.",
   "Check its route, and try a longer -t. Then look in its kernel log."}},
  {Id::stale_topology, {"stale_topology", Kind::unreachable,
   "A LID leads to another node than the cache or the discovery said.",
   "The counters at that LID are another node's, so they were not used.",
   "Write a new cache, or run again."}},
  {Id::switch_down, {"switch_down", Kind::missing,
   "A switch of the expected cabling is gone, and the links to it are down. Switches that were cabled to each other are one finding.",
   "Its hosts are cut off, or the fabric has lost its share of the bandwidth.",
   "Check the power, then the cables."}},
  {Id::cable_down, {"cable_down", Kind::missing,
   "An expected cable is down between two switches, or to a host that still has another link. It is critical if the cable had many errors.",
   "Traffic has fewer paths, or a host has lost one of its rails.",
   "Reseat the cable at both ends; if the link stays down, replace it."}},
  {Id::host_down, {"host_down", Kind::missing,
   "Every expected link of a host is down, or was at the baseline and some are not back yet. It is critical if a cable had many errors. More than 16 hosts are one finding.",
   "The host is off or booting. If it has only one link, that looks the same as a pulled cable.",
   "If the host is up, reseat the cable; if the link stays down, replace it."}},
  {Id::link_lost_in_sweep, {"link_lost_in_sweep", Kind::missing,
   "A link was up when the sweep first looked, and no longer active when the sweep looked again because queries had failed.",
   "The cable was pulled, the link flapped, or the far end shut down. The node beyond it is not hung.",
   "Run again. If nobody touched it and the link stays down, reseat the cable."}},
  {Id::node_not_found, {"node_not_found", Kind::missing,
   "A name or GUID of the selection is not on the fabric.",
   "A job that needs it cannot run, and nothing of it was checked.",
   "Check the spelling; if it is right, the host is down or its link is."}},
  {Id::no_link, {"no_link", Kind::missing,
   "None of the selected ports has a link.",
   "A check that saw no cable must not pass for a healthy one.",
   "If it should have a cable, see that the far end is up, and reseat the cable."}},
  {Id::bit_errors, {"bit_errors", Kind::physical,
   "Symbol, receive, recovery or integrity errors. It is critical for an integrity error, or from 100 errors unless they came slower than 120 an hour. It is info for under 10 symbol errors at that pace, and for a total under 100 on a port whose traffic or uptime shows that they are rare.",
   "Each damaged packet is sent again after a timeout, and every rank of a job waits for it.",
   "Reseat and clean both ends; if it goes on, replace the cable."}},
  {Id::damage_elsewhere, {"damage_elsewhere", Kind::physical,
   "Packets arrived that an earlier switch had marked as bad. It is info, and joins the worst bit_errors finding if there is one.",
   "The cable that counts these only passed the damage on.",
   "Check the whole fabric to find the cable with receive errors."}},
  {Id::link_flap, {"link_flap", Kind::flap,
   "A link went down more often than reboots and switch restarts explain: between two switches, by an adapter's own count, more than the host's other rails, or, on a host's only rail, faster than a host can boot. A rise of 3 is critical, and a total of 1 at one end alone is info.",
   "Each time, traffic stops until the subnet manager has rerouted, and jobs may fail.",
   "If nobody replugged either end, reseat or replace the cable."}},
  {Id::switch_restart, {"switch_restart", Kind::flap,
   "A switch's neighbours all counted a link-down, or all its uplinks fell together, or most neighbours counted one and its own counters started again. It is a warning since a baseline, and info on totals.",
   "Everything on the switch lost its link for a while. The cables are not at fault.",
   "If nobody restarted it, look at its power and its log."}},
  {Id::host_reboot, {"host_reboot", Kind::flap,
   "A switch counted link-downs that the adapter beyond it did not, because an adapter's counters start again at each boot. A boot may leave one or two in the adapter's own total. It is always info.",
   "It is the usual background of a cluster. It can hide flaps from before the last boot on a host with one rail, and a host that boots again and again.",
   "Nothing. With --since or --state, new link-downs are judged as they come."}},
  {Id::link_down_unknown, {"link_down_unknown", Kind::flap,
   "A port counted a few link-downs, and its far end is not known. It is always info.",
   "They cannot be told from reboots.",
   "Give --expect, or save ibqueryerrors' output with -r."}},
  {Id::wrong_cable, {"wrong_cable", Kind::miscabled,
   "A port leads somewhere other than the expected cabling says.",
   "Routing engines and job placement rely on the planned shape.",
   "Move the cable back, or save the new cabling as the expected one."}},
  {Id::node_replaced, {"node_replaced", Kind::miscabled,
   "A new node stands on the cables of one that is gone. It is info if it has the same name.",
   "Name maps and partitions that list the old GUID no longer apply.",
   "If it was replaced on purpose, save the new cabling as the expected one."}},
  {Id::link_degraded, {"link_degraded", Kind::degraded,
   "A link is narrower or slower than both ends have enabled, than it was, or than the other cables from its switch to the same model of node. It is info where that looks deliberate.",
   "A job runs at the pace of its slowest link.",
   "Check that the cable is rated for that speed and both ports allow it; then reseat it."}},
  {Id::duplicate_guid, {"duplicate_guid", Kind::config,
   "Two nodes have the same GUID.",
   "The subnet manager cannot route to both, and only one of them is read.",
   "Give one of the two its own GUID."}},
  {Id::duplicate_lid, {"duplicate_lid", Kind::config,
   "Two ports have the same LID, or LID ranges that overlap.",
   "Traffic for one of them reaches the other.",
   "Make sure that one subnet manager is master, and let it resweep."}},
  {Id::no_lid, {"no_lid", Kind::config,
   "A port has a link and no LID.",
   "Nothing can be sent to it, and its counters cannot be read.",
   "Look in the subnet manager's log for why it was passed over."}},
  {Id::link_not_active, {"link_not_active", Kind::config,
   "A link is up, but in the state Init or Armed. Nearly all links of a switch are one finding.",
   "It carries no traffic until the subnet manager activates it, which should take seconds.",
   "Make sure that a subnet manager is running, and look in its log for this node."}},
  {Id::config_errors, {"config_errors", Kind::config,
   "Packets broke a partition, had no virtual lane, or looped. It is info for a total under 100 on a port whose traffic or uptime shows that they are rare.",
   "Those packets are dropped, so some hosts cannot talk to each other.",
   "Compare the hosts' P_Keys and service levels with the subnet manager's settings."}},
  {Id::relay_errors, {"relay_errors", Kind::config,
   "A switch had no route for a packet. It is info unless a threshold says otherwise.",
   "Packets for a host that is away end like this, and so does multicast with no other member.",
   "Nothing, unless hosts that are up cannot reach each other; then look in the subnet manager's log."}},
  {Id::discards, {"discards", Kind::discard,
   "A port dropped packets that no reboot or restart explains, or its buffer overran. It is info for a total under 100 on a port whose traffic or uptime shows that they are rare.",
   "InfiniBand should lose nothing, so each drop costs a timeout.",
   "Find the stalled or overloaded receiver beyond this port."}},
  {Id::link_down_discards, {"link_down_discards", Kind::discard,
   "A port dropped packets, and its link has been down. It is always info.",
   "Packets in flight are dropped when a link goes down. Without --details, drops from congestion on the same port look the same.",
   "Nothing, unless they go on rising while the link stays up."}},
  {Id::management_drops, {"management_drops", Kind::discard,
   "Management packets were dropped for lack of room. It is info unless a threshold says otherwise.",
   "They are sent again, so this is harmless unless the subnet manager times out.",
   "If it does, run fewer scans at once."}},
  {Id::counter_stuck, {"counter_stuck", Kind::saturated,
   "A counter of faults is stuck at its largest value. It is a warning if it was stuck for the whole interval.",
   "New errors on that port go unseen.",
   "Clear it with 'ibfabricerr reset --saturated --yes', so that it counts again."}},
  {Id::traffic_counter_stuck, {"traffic_counter_stuck", Kind::saturated,
   "A counter of traffic, waits or relay errors is stuck at its largest value, or one of discards on a link that has been down. It is always info.",
   "That port's rates cannot be shown, and what else the counter should count goes unseen.",
   "Clear it with 'ibfabricerr reset --saturated --yes', so that it counts again."}},
  {Id::transmit_wait, {"transmit_wait", Kind::congestion,
   "A port had data to send and had to wait. It is info unless a threshold says otherwise.",
   "Every busy fabric has some. The ports that wait most are often victims of a cause further on.",
   "If jobs are slow, look for a slow receiver or uneven routing beyond the ports that wait."}},
}};
// clang-format on

constexpr auto fabric_rule_list = [] {
  std::array<const Rule*, fabric_rule_rows.size()> rules{};
  for (const FabricRuleRow& row : fabric_rule_rows) rules[static_cast<size_t>(row.id)] = &row.rule;
  return rules;
}();
static_assert(std::count(fabric_rule_list.begin(), fabric_rule_list.end(), nullptr) == 0);

}  // namespace

std::span<const Rule* const> fabric_rules() {
  return fabric_rule_list;
}

}  // namespace rdmakit
