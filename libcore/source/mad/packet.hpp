#pragma once

#include <string>
#include <vector>

#include "model/fabric/management_keys.hpp"
#include "source/mad/attributes.hpp"
#include "source/mad/counter_clear.hpp"
#include "source/mad/transport.hpp"

namespace rdmakit {

/// The ports by which an SMP leaves each node on its way. An empty route ends at this host.
using Route = std::vector<PortNumber>;
constexpr size_t longest_route = 63;
/// As infiniband-diags write it: "0,1,21".
std::string route_text(const Route& route);

enum class MadClass : uint8_t {
  lid_routed = IB_SMI_CLASS,
  directed = IB_SMI_DIRECT_CLASS,
  performance = IB_PERFORMANCE_CLASS,
  vendor = 0x0a,  ///< NVIDIA's.
};

/// The agent that a request goes to.
struct Destination {
  MadClass management_class = MadClass::directed;
  MadAddress address;
  Route route;
  MKey key{};

  AgentKind kind() const {
    if (management_class == MadClass::vendor) return AgentKind::vendor;
    return management_class == MadClass::performance ? AgentKind::performance : AgentKind::subnet;
  }
};
Destination directed_to(Route route, MKey key);
Destination subnet_agent_at(Lid lid, MKey key);
Destination general_agent_at(MadClass management_class, Lid lid, uint8_t service_level);

struct Query {
  const AttributeInfo* attribute = nullptr;
  uint32_t selector = 0;              ///< The port, block or fan, which goes where the attribute's row says.
  std::optional<CounterClear> clear;  ///< Without it, the query only reads.
};

MadBytes build_mad(const Destination& to, const Query& query, uint32_t transaction);

/// The kernel owns the upper half of a transaction ID.
uint32_t transaction_of(const MadBytes& mad);
uint16_t status_of(const MadBytes& mad);
Payload payload_of(const MadBytes& mad);
/// Whether a reply is whole, and is about the attribute and port that were asked for.
bool answers(const ReceivedMad& reply, const Destination& to, const Query& query);
/// Where a redirect reply points. Nothing if it names only a GID.
std::optional<MadAddress> redirect_target(const MadBytes& reply);

}  // namespace rdmakit
