#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/fabric/hardware.hpp"

namespace rdmakit {

enum class GapKind {
  silent_neighbor,  ///< The port's link is up, and nothing beyond it answers.
  node_query,       ///< A known node did not give one of its attributes.
  counter_query,    ///< A performance agent did not give one of its attributes.
  table_query,      ///< A switch did not give a part of its forwarding table.
  vendor_query,     ///< A node of NVIDIA's did not give one of the readings that it offers.
  not_configured,   ///< No subnet manager has made the port reachable by LID.
  duplicate_guid,   ///< The node beyond the port has another node's GUID.
  duplicate_lid,
  stale_lid,  ///< The port's LID now leads to another node.
  changed,    ///< The port's cable moved during the sweep.
  link_lost,  ///< The port's link went down during the sweep.
  too_far,    ///< Directed routes end at this port.
  not_found,  ///< A node that was asked for is not on the fabric.
  deadline,
  traffic_dropped,  ///< A history has dropped the traffic counters of this sweep.
  subnet_unread,    ///< One of several subnets, whose name it has.
  other,
};

std::string_view to_string(GapKind kind);
std::optional<GapKind> parse_gap_kind(std::string_view name);

/// Something that a sweep could not read. Without a port, it covers the whole node.
struct Gap {
  GapKind kind = GapKind::other;
  std::optional<Guid> guid;
  std::optional<PortNumber> port;
  std::string attribute;  ///< What was asked for: "PortCounters".
  std::string reason;     ///< "no answer".
  std::string route;      ///< The directed route that the query took: "0,1,21".
  std::optional<Lid> lid;
  std::string name;        ///< Used when there is no GUID to look the name up by.
  bool elsewhere = false;  ///< It does not touch the selected ports, so the sweep is complete without it.
};

}  // namespace rdmakit
