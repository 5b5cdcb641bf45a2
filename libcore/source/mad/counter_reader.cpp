#include "source/mad/counter_reader.hpp"

namespace rdmakit {

void record_failure(Fabric& fabric, Gap gap, std::string attribute, const MadReply& reply) {
  if (reply.outcome == MadOutcome::deadline) return;
  gap.attribute = std::move(attribute);
  gap.reason = reply.reason();
  fabric.gaps.push_back(std::move(gap));
}

void CounterReader::read(PortGroup group) {
  if (!is_addressable(group)) {
    // If PortInfo was not read either, discovery has already said so.
    if (group[0]->state != PortState::unknown || group[0]->node->is_switch()) {
      fabric_.gaps.push_back(gap_at(GapKind::not_configured, group));
    }
    return;
  }
  const Lid lid = *group[0]->lid;
  if (capabilities_.contains(lid)) return read_known(group);
  const Query query{CLASS_PORT_INFO, group[0]->node->is_switch() ? PortNumber{0} : group[0]->number};
  auto done = [this, lid, group = std::move(group)](const MadReply& reply) {
    if (!reply.ok() && reply.outcome != MadOutcome::unsupported) {
      return record_failure(fabric_, gap_at(GapKind::counter_query, group),
                            pma_attribute_name(CLASS_PORT_INFO), reply);
    }
    capabilities_[lid] = reply.ok() ? decode_capabilities(reply.payload) : PmaCapabilities();
    read_known(group);
  };
  engine_.submit(engine_.performance_agent(lid), query, std::move(done));
}

/// One attribute after the other, so that an agent that ignores one has already given those before it.
void CounterReader::read_known(const PortGroup& group) {
  std::vector<uint16_t> attributes = main_attributes(capabilities_.at(*group[0]->lid));
  if (details_ == Details::all) {
    attributes.push_back(IB_GSI_PORT_RCV_ERROR_DETAILS);
    attributes.push_back(IB_GSI_PORT_XMIT_DISCARD_DETAILS);
  }
  for (const uint16_t attribute : attributes) {
    for (FabricPort* port : group) read_attribute(*port, attribute);
  }
}

void CounterReader::read_attribute(FabricPort& port, uint16_t attribute) {
  engine_.submit(engine_.performance_agent(*port.lid), {attribute, port.number},
                 [this, &port, attribute](const MadReply& reply) { take(port, attribute, reply); });
}

void CounterReader::take(FabricPort& port, uint16_t attribute, const MadReply& reply) {
  if (!reply.ok()) {
    // An agent need not keep details, and one that says so has answered.
    const bool is_detail =
        attribute == IB_GSI_PORT_RCV_ERROR_DETAILS || attribute == IB_GSI_PORT_XMIT_DISCARD_DETAILS;
    if (is_detail && reply.outcome == MadOutcome::unsupported) return;
    return record_failure(fabric_, gap_at(GapKind::counter_query, port), pma_attribute_name(attribute),
                          reply);
  }
  CounterValues& counters = port.counters;
  const bool had_traffic = counters[PortCounter::xmit_data].has_value();
  const bool had_errors = counters[PortCounter::rcv_errors].has_value();
  decode_counters(counters, attribute, reply.payload, capabilities_.at(*port.lid));
  if (!had_traffic) port.read_at = engine_.now();
  if (details_ != Details::where_errors || had_errors) return;
  if (counters[PortCounter::rcv_errors] > 0U) read_attribute(port, IB_GSI_PORT_RCV_ERROR_DETAILS);
  if (counters[PortCounter::xmit_discards] > 0U) read_attribute(port, IB_GSI_PORT_XMIT_DISCARD_DETAILS);
}

}  // namespace rdmakit
