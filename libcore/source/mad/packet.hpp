#pragma once

#include <infiniband/mad.h>

#include <span>
#include <string>
#include <vector>

#include "source/mad/transport.hpp"

namespace rdmakit {

/// Reads a field of any width at the place where libibmad says it is.
uint64_t field(std::span<const uint8_t> bytes, MAD_FIELDS which);
void set_field(std::span<uint8_t> bytes, MAD_FIELDS which, uint64_t value);

/// The ports by which an SMP leaves each node on its way. An empty route ends at this host.
using Route = std::vector<PortNumber>;
constexpr size_t longest_route = 63;
/// As infiniband-diags write it: "0,1,21".
std::string route_text(const Route& route);

enum class MadClass : uint8_t {
  lid_routed = IB_SMI_CLASS,
  directed = IB_SMI_DIRECT_CLASS,
  performance = IB_PERFORMANCE_CLASS,
};

/// The agent that a request goes to.
struct Destination {
  MadClass management_class = MadClass::directed;
  MadAddress address;
  Route route;
};
Destination directed_to(Route route);
Destination subnet_agent_at(Lid lid);
Destination performance_agent_at(Lid lid, uint8_t service_level);

/// Which counters a Set clears.
struct CounterSelect {
  uint32_t first = 0;
  uint32_t second = 0;

  bool any() const { return first != 0 || second != 0; }
};

struct Query {
  uint16_t attribute = 0;
  PortNumber port = 0;  ///< An SMP's attribute modifier, or a performance MAD's PortSelect.
  /// With any bit set, the query is a Set that clears those counters. All other queries only read.
  CounterSelect clear;
};

MadBytes build_mad(const Destination& to, const Query& query, uint32_t transaction, uint64_t m_key);

/// The kernel owns the upper half of a transaction ID.
uint32_t transaction_of(const MadBytes& mad);
uint16_t status_of(const MadBytes& mad);
/// The attribute's bytes.
std::span<const uint8_t> payload_of(const MadBytes& mad);
/// Whether a reply is whole, and is about the attribute and port that were asked for.
bool answers(const ReceivedMad& reply, const Destination& to, const Query& query);
/// Where a redirect reply points. Nothing if it names only a GID.
std::optional<MadAddress> redirect_target(const MadBytes& reply);

}  // namespace rdmakit
