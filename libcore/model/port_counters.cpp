#include "model/port_counters.hpp"

#include "base/text.hpp"

namespace rdmakit {
namespace {

using Standard = PortCounter;
using Unit = CounterUnit;

constexpr std::string_view reseat_cable = "Reseat and clean both ends; if it goes on, replace the cable.";
constexpr std::string_view check_partitions =
    "Compare the hosts' P_Keys with the subnet manager's partitions.";
constexpr std::string_view check_routing =
    "Look in the subnet manager's log for routing errors, then let it resweep.";
constexpr std::string_view find_stall = "Find the stalled or overloaded receiver beyond this port.";

// clang-format off
constexpr std::array<PortCounterInfo, port_counter_count> standard_counters{{
  {Standard::symbol_errors, "symbol_error", "symbol_errors",
   {"SymbolErrorCounter", Unit::events, 16, Symptom::physical,
    "Minor line errors that the receiver saw on any lane.",
    "A dirty, bent or loose cable, or a failing transceiver.", reseat_cable},
   {"SymbolErrors"}},
  {Standard::link_recoveries, "link_error_recovery", "link_recoveries",
   {"LinkErrorRecoveryCounter", Unit::events, 8, Symptom::physical,
    "Times that the link retrained after a burst of errors and stayed up.",
    "A marginal signal. Traffic pauses during each recovery.", reseat_cable},
   {"LinkRecovers"}},
  {Standard::link_downed, "link_downed", "link_downs",
   {"LinkDownedCounter", Unit::events, 8, Symptom::flap,
    "Times that the link went down.",
    "A reboot, a pulled cable, or a signal too poor to recover.",
    "If nobody rebooted or replugged either end, reseat or replace the cable."},
   {"LinkDowned"}},
  {Standard::rcv_errors, "port_rcv_errors", "receive_errors",
   {"PortRcvErrors", Unit::packets, 16, Symptom::physical,
    "Packets that arrived damaged or malformed.",
    "Bit errors on this cable that error correction could not repair.", reseat_cable},
   {"RcvErrors"}},
  {Standard::rcv_remote_physical_errors, "port_rcv_remote_physical_errors", "receive_remote_physical_errors",
   {"PortRcvRemotePhysicalErrors", Unit::packets, 16, Symptom::echo,
    "Packets that an earlier switch had already marked as bad.",
    "A bad cable elsewhere on the path, not this one.",
    "Run ibfabricerr check to find the cable with receive errors."},
   {"RcvRemotePhysErrors"}},
  {Standard::rcv_switch_relay_errors, "port_rcv_switch_relay_errors", "receive_switch_relay_errors",
   {"PortRcvSwitchRelayErrors", Unit::packets, 16, Symptom::noise,
    "Packets that a switch received and had no way to forward.",
    "Multicast with no other member, or traffic to a host that has gone.",
    "Usually harmless; ibfabricerr --details tells the causes apart."},
   {"RcvSwRelayErrors"}},
  {Standard::xmit_discards, "port_xmit_discards", "transmit_discards",
   {"PortXmitDiscards", Unit::packets, 16, Symptom::discard,
    "Outbound packets dropped because the port was down or blocked for too long.",
    "A stalled or overloaded receiver, or a link that went down.", find_stall},
   {"XmtDiscards"}},
  {Standard::xmit_constraint_errors, "port_xmit_constraint_errors", "transmit_constraint_errors",
   {"PortXmitConstraintErrors", Unit::packets, 8, Symptom::config,
    "Outbound packets that partition enforcement or raw-packet filtering stopped.",
    "Traffic for a partition that the receiver is not in.", check_partitions},
   {"XmtConstraintErrors"}},
  {Standard::rcv_constraint_errors, "port_rcv_constraint_errors", "receive_constraint_errors",
   {"PortRcvConstraintErrors", Unit::packets, 8, Symptom::config,
    "Inbound packets that partition enforcement or raw-packet filtering stopped.",
    "A sender that uses a partition it is not in.", check_partitions},
   {"RcvConstraintErrors"}},
  {Standard::link_integrity_errors, "local_link_integrity_errors", "link_integrity_errors",
   {"LocalLinkIntegrityErrors", Unit::events, 4, Symptom::physical,
    "Times that physical errors came faster than the port's limit allows.",
    "A badly damaged cable or transceiver.", reseat_cable},
   {"LinkIntegrityErrors"}},
  {Standard::buffer_overruns, "excessive_buffer_overrun_errors", "excessive_buffer_overruns",
   {"ExcessiveBufferOverrunErrors", Unit::events, 4, Symptom::discard,
    "Times that the receive buffer overran in several flow-control periods in a row.",
    "The two ends disagree about flow control, MTU or virtual lanes.",
    "Compare MTU, virtual lanes and firmware at both ends, then reset the link."},
   {"ExcBufOverrunErrors"}},
  {Standard::qp1_dropped, "", "qp1_drops",
   {"QP1Dropped", Unit::packets, 16, Symptom::noise,
    "General management packets dropped for lack of room.",
    "A burst of management queries.", "Harmless unless queries time out; then run fewer monitors at once."}},
  {Standard::vl15_dropped, "VL15_dropped", "vl15_drops",
   {"VL15Dropped", Unit::packets, 16, Symptom::noise,
    "Subnet management packets dropped for lack of room.",
    "A burst of discovery traffic; its lane has no flow control.",
    "Harmless unless the subnet manager times out; then run fewer scans at once."}},
  {Standard::xmit_wait, "port_xmit_wait", "transmit_wait_ticks",
   {"PortXmitWait", Unit::ticks, 32, Symptom::congestion,
    "Ticks in which the port had data to send and could not; a tick's length depends on the chip.",
    "More traffic than the next hop can take. Every busy fabric has some.",
    "If jobs are slow, look for a slow receiver or uneven routing beyond this port."},
   {"XmtWait"}},
  {Standard::xmit_data, "port_xmit_data", "transmit_bytes",
   {"PortXmitData", Unit::words, 32, Symptom::none, "Data sent, packet headers included."},
   {"XmtData", "XmtBytes"}},
  {Standard::rcv_data, "port_rcv_data", "receive_bytes",
   {"PortRcvData", Unit::words, 32, Symptom::none, "Data received, packet headers included."},
   {"RcvData", "RcvBytes"}},
  {Standard::xmit_packets, "port_xmit_packets", "transmit_packets",
   {"PortXmitPkts", Unit::packets, 32, Symptom::none, "Packets sent."},
   {"XmtPkts"}},
  {Standard::rcv_packets, "port_rcv_packets", "receive_packets",
   {"PortRcvPkts", Unit::packets, 32, Symptom::none, "Packets received."},
   {"RcvPkts"}},
  {Standard::unicast_xmit_packets, "unicast_xmit_packets", "unicast_transmit_packets",
   {"PortUnicastXmitPkts", Unit::packets, 64, Symptom::none, "Unicast packets sent."}},
  {Standard::unicast_rcv_packets, "unicast_rcv_packets", "unicast_receive_packets",
   {"PortUnicastRcvPkts", Unit::packets, 64, Symptom::none, "Unicast packets received."}},
  {Standard::multicast_xmit_packets, "multicast_xmit_packets", "multicast_transmit_packets",
   {"PortMulticastXmitPkts", Unit::packets, 64, Symptom::none, "Multicast packets sent."}},
  {Standard::multicast_rcv_packets, "multicast_rcv_packets", "multicast_receive_packets",
   {"PortMulticastRcvPkts", Unit::packets, 64, Symptom::none, "Multicast packets received."}},
  {Standard::local_physical_errors, "", "local_physical_errors",
   {"PortLocalPhysicalErrors", Unit::packets, 16, Symptom::physical,
    "The receive errors that were checksum or line errors.", "Bit errors on this cable.", reseat_cable}},
  {Standard::malformed_packet_errors, "", "malformed_packet_errors",
   {"PortMalformedPktErrors", Unit::packets, 16, Symptom::physical,
    "The receive errors that had a bad length, version or virtual lane.",
    "Bit errors in headers, or faulty firmware at the sender.", reseat_cable},
   {"PortMalformedPacketErrors"}},
  {Standard::buffer_overrun_errors, "", "buffer_overrun_errors",
   {"PortBufferOverrunErrors", Unit::packets, 16, Symptom::discard,
    "The receive errors that found the buffer full.", "A sender that ignores flow control.",
    "Compare MTU, virtual lanes and firmware at both ends, then reset the link."}},
  {Standard::dlid_mapping_errors, "", "dlid_mapping_errors",
   {"PortDLIDMappingErrors", Unit::packets, 16, Symptom::config,
    "The relay errors that had no route for their destination.",
    "Stale routes, or traffic to a host that has gone.", check_routing}},
  {Standard::vl_mapping_errors, "", "vl_mapping_errors",
   {"PortVLMappingErrors", Unit::packets, 16, Symptom::config,
    "The relay errors whose service level maps to no usable virtual lane.",
    "An application uses a service level that the fabric does not carry.",
    "Compare the job's service level with the subnet manager's SL-to-VL tables."}},
  {Standard::looping_errors, "", "looping_errors",
   {"PortLoopingErrors", Unit::packets, 16, Symptom::config,
    "The relay errors whose route led back out of the port that they came in by.",
    "A routing loop, usually while routes change.", check_routing}},
  {Standard::inactive_discards, "", "inactive_discards",
   {"PortInactiveDiscards", Unit::packets, 16, Symptom::discard,
    "The transmit discards made because the port was not active.",
    "Traffic still routed to a link that is down.", "Bring the link up, or let the subnet manager route around it."}},
  {Standard::neighbor_mtu_discards, "", "neighbor_mtu_discards",
   {"PortNeighborMTUDiscards", Unit::packets, 16, Symptom::discard,
    "The transmit discards that were larger than the link's MTU.",
    "An application that assumes a larger MTU than the path has.", "Lower the application's MTU or raise the link's."}},
  {Standard::lifetime_discards, "", "switch_lifetime_discards",
   {"PortSwLifetimeLimitDiscards", Unit::packets, 16, Symptom::discard,
    "The transmit discards that had been in the switch for too long.", "Severe congestion.", find_stall}},
  {Standard::hoq_lifetime_discards, "", "head_of_queue_discards",
   {"PortSwHOQLifetimeLimitDiscards", Unit::packets, 16, Symptom::discard,
    "The transmit discards that had waited at the head of the queue for too long.",
    "A receiver that stopped taking packets, or a credit loop.", find_stall}},
}};
// clang-format on

constexpr bool rows_follow_the_enum() {
  for (size_t i = 0; i < standard_counters.size(); ++i) {
    if (static_cast<size_t>(standard_counters[i].id) != i) return false;
  }
  return true;
}
static_assert(rows_follow_the_enum());

}  // namespace

std::span<const PortCounterInfo, port_counter_count> port_counters() {
  return standard_counters;
}

std::optional<PortCounter> find_port_counter(std::string_view name) {
  if (name.empty()) return std::nullopt;
  // Large files spell millions of names exactly as we do.
  for (const PortCounterInfo& counter : standard_counters) {
    if (name == counter.info.name) return counter.id;
  }
  for (const PortCounterInfo& counter : standard_counters) {
    for (const std::string_view known :
         {counter.info.name, counter.sysfs_name, counter.other_names[0], counter.other_names[1]}) {
      if (equals_ignoring_case(name, known)) return counter.id;
    }
  }
  return std::nullopt;
}

}  // namespace rdmakit
