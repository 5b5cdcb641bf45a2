#pragma once

#include <array>
#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

// A topology as libibnetdisc holds it, in memory or in its cache file: the attributes as they were read.

using SmpBytes = std::array<uint8_t, 64>;

struct NodeRecord {
  SmpBytes node_info{};
  SmpBytes description{};
  bool enhanced_port_0 = false;
};

struct PortRecord {
  Guid node_guid = 0;
  Guid port_guid = 0;
  Guid peer_node_guid = 0;
  PortNumber number = 0;
  PortNumber peer_number = 0;
  bool has_peer = false;
  SmpBytes port_info{};  ///< All zero if it was lost.
  SmpBytes mellanox_port_info{};
};

struct TopologyRecords {
  std::vector<NodeRecord> nodes;
  std::vector<PortRecord> ports;
};

/// What the records lack becomes gaps. Throws UsageError if they contradict each other.
Sweep sweep_from_records(const TopologyRecords& records);

}  // namespace rdmakit
