#pragma once

#include <utility>
#include <vector>

#include "model/fabric/port_sample.hpp"
#include "source/mad/mad_field.hpp"

// What the performance management attributes hold.
namespace rdmakit {

/// What a performance agent's ClassPortInfo offers.
struct PmaCapabilities {
  bool extended_traffic = false;  ///< 64-bit data and packets in PortCountersExtended.
  bool cast_counters = false;     ///< Unicast and multicast packets there too.
  bool extended_errors = false;   ///< 64-bit errors there too, though some may stay 0.
  bool xmit_wait = false;
  bool qp1_dropped = false;
};
PmaCapabilities decode_capabilities(Payload class_port_info);

/// The attributes that hold counters.
enum class CounterBlock { basic, extended, receive_details, discard_details };

/// Every field of a block, whether the agent keeps it or not.
using RawCounters = std::vector<std::pair<PortCounter, uint64_t>>;
RawCounters decode_counter_block(CounterBlock block, Payload data);
template <CounterBlock block>
RawCounters decode_counters(Payload data) {
  return decode_counter_block(block, data);
}

/// Whether the agent keeps the counter in that block.
bool keeps(const PmaCapabilities& agent, CounterBlock block, PortCounter counter);

/// The bits that make a Set clear these counters in a block: CounterSelect, and above it CounterSelect2.
uint32_t clearing_mask(const PmaCapabilities& agent, CounterBlock block, const CounterSet& counters);
void write_clearing_mask(std::span<uint8_t> payload, CounterBlock block, uint32_t mask);

}  // namespace rdmakit
