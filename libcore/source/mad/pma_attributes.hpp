#pragma once

#include <vector>

#include "model/fabric/counter_values.hpp"
#include "source/mad/packet.hpp"

namespace rdmakit {

/// What a performance agent's ClassPortInfo offers.
struct PmaCapabilities {
  bool extended_traffic = false;  ///< 64-bit data and packets in PortCountersExtended.
  bool cast_counters = false;     ///< Unicast and multicast packets there too.
  bool extended_errors = false;   ///< 64-bit errors there too, so that PortCounters is not needed.
  bool xmit_wait = false;
  bool qp1_dropped = false;
};
PmaCapabilities decode_capabilities(std::span<const uint8_t> class_port_info);

std::string pma_attribute_name(uint16_t attribute);
/// The fewest attributes that give every counter but the details.
std::vector<uint16_t> main_attributes(const PmaCapabilities& capabilities);

/// Takes the counters for which this attribute is the widest source. A narrower twin is never a stand-in:
/// next to the wide value it would look like a clear.
void decode_counters(CounterValues& values, uint16_t attribute, std::span<const uint8_t> payload,
                     const PmaCapabilities& capabilities);

/// The Sets that clear these counters of a port, and their narrow twins.
std::vector<Query> clearing_queries(PortNumber port, const CounterSet& counters,
                                    const PmaCapabilities& capabilities);

}  // namespace rdmakit
