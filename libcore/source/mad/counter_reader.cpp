#include "source/mad/counter_reader.hpp"

namespace rdmakit {
namespace {

const Attribute<RawCounters>& attribute_of(CounterBlock block) {
  return *attribute::of_counter_blocks[static_cast<size_t>(block)];
}

bool is_traffic(PortCounter counter) {
  return describe(counter).info.symptom == Symptom::none;
}

}  // namespace

void CounterReader::read(PortGroup group, const PortListener& listener) {
  const PortRef first = group[0];
  if (!is_addressable(group)) {
    // If PortInfo was not read either, discovery has already said so.
    if (first->state != PortState::unknown || first.node()->is_switch())
      sweep_.gaps.push_back(gap_at(GapKind::not_configured, group));
    return;
  }
  const Lid lid = *first->lid;
  if (capabilities_.contains(lid)) return read_known(group, listener);
  auto done = [this, lid, listener, group = std::move(group)](const Reply<PmaCapabilities>& reply) {
    if (!reply.ok() && reply.outcome != MadOutcome::unsupported)
      return record_failure(sweep_, gap_at(GapKind::counter_query, group), reply);
    capabilities_[lid] = reply.value;
    read_known(group, listener);
  };
  engine_.get(engine_.performance_agent(lid), attribute::class_port_info,
              first.node()->is_switch() ? 0 : first->number, std::move(done));
}

/// One block after the other, so that an agent that ignores one has already given those before it.
void CounterReader::read_known(const PortGroup& group, const PortListener& listener) {
  const Capabilities capabilities{*group[0].node(), capabilities_.at(*group[0]->lid)};
  std::vector blocks{CounterBlock::basic, CounterBlock::extended};
  if (data_ == Data::details)
    blocks.insert(blocks.end(), {CounterBlock::receive_details, CounterBlock::discard_details});
  for (const CounterBlock block : blocks) {
    if (!attribute_of(block).is_offered(capabilities)) continue;
    for (const PortRef port : group)
      read_block(port, block, block == CounterBlock::basic ? listener : nullptr);
  }
}

void CounterReader::read_block(PortRef port, CounterBlock block, const PortListener& listener) {
  const auto done = [this, port, block, listener](const Reply<RawCounters>& reply) {
    if (!reply.ok()) return record_failure(sweep_, gap_at(GapKind::counter_query, port), reply);
    PortSample& sample = sweep_.sample(port);
    // Rates need the time of the traffic counters.
    if (!sample[PortCounter::xmit_data]) sample.time = steady_to_wall(engine_.now());
    sample.reserve(static_cast<size_t>(PortCounter::local_physical_errors));
    block == CounterBlock::extended ? take_wide(port, reply.value) : take_narrow(port, block, reply.value);
    if (listener) listener(port);
  };
  engine_.get(engine_.performance_agent(*port->lid), attribute_of(block), port->number, done);
}

void CounterReader::take_narrow(PortRef port, CounterBlock block, const RawCounters& counters) {
  const PmaCapabilities& agent = capabilities_.at(*port->lid);
  PortSample& sample = sweep_.sample(port);
  for (const auto& [counter, value] : counters) {
    // Narrow traffic never stands in for a lost wide reading: beside the last one it would look like a clear.
    if (keeps(agent, block, counter) && !(is_traffic(counter) && agent.extended_traffic))
      set_from_narrow_and_wide(sample, counter, value, std::nullopt);
  }
  if (block != CounterBlock::basic) return;
  if (const auto early = early_wide_.extract(port); !early.empty()) take_wide(port, early.mapped());
  if (data_ != Data::details_of_errors) return;
  if (sample[PortCounter::rcv_errors] > 0U) read_block(port, CounterBlock::receive_details);
  if (sample[PortCounter::xmit_discards] > 0U) read_block(port, CounterBlock::discard_details);
}

void CounterReader::take_wide(PortRef port, const RawCounters& counters) {
  const PmaCapabilities& agent = capabilities_.at(*port->lid);
  PortSample& sample = sweep_.sample(port);
  const bool has_narrow = sample[PortCounter::symbol_errors].has_value();
  for (const auto& [counter, value] : counters) {
    if (!keeps(agent, CounterBlock::extended, counter)) continue;
    if (is_traffic(counter) || has_narrow) set_from_narrow_and_wide(sample, counter, sample[counter], value);
  }
  if (!has_narrow && agent.extended_errors) early_wide_.emplace(port, counters);
}

}  // namespace rdmakit
