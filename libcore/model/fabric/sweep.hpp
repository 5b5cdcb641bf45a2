#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric/gap.hpp"
#include "model/fabric/managers.hpp"
#include "model/fabric/partitions.hpp"
#include "model/fabric/port_sample.hpp"
#include "model/fabric/routes.hpp"
#include "model/fabric/selection.hpp"
#include "model/timeline.hpp"

namespace rdmakit {

/// How many queries got lost on their way to agents that do answer.
struct QueryLosses {
  uint64_t sent = 0;
  uint64_t lost = 0;
  uint64_t agents = 0;  ///< Those that lost any.
  uint64_t tries = 0;   ///< That each query was allowed.
};

/// How far a selection of nodes reaches into the fabric.
enum class Reach {
  own_cables,
  shortest_paths,  ///< Every cable that adaptive routing may use between its adapters.
  static_routes,   ///< Only those that the forwarding tables name.
};

class Place;
struct PhysicalLayer;

/// One reading of a fabric, live or saved: its cabling, its ports' counters, and what could not be read.
struct Sweep {
  std::shared_ptr<const Topology> topology = std::make_shared<const Topology>();
  std::vector<PortSample> samples;  ///< One for each port of the topology, by its id.
  /// The ports that the sweep is about. The others are only their surroundings, and are not reported.
  Selection selected;
  std::vector<Gap> gaps;
  /// What error counters rose by while they were read, from a source that reads them twice.
  std::map<PortId, PortSample> rises_during_read;
  /// Of the adapters' ports whose tables were read, and of their switch ports.
  std::map<PortId, PartitionTable> partitions;
  /// Ports that a source has found free of errors, and does not name.
  uint64_t unlisted_clean_ports = 0;
  QueryLosses losses;
  std::optional<SubnetManagers> managers;         ///< Nothing if they were not asked for.
  std::shared_ptr<const PhysicalLayer> physical;  ///< Null unless it was read or saved.

  Reach reach = Reach::own_cables;
  Endpoints job;  ///< The adapters whose paths are selected.
  /// Null unless routes were read. They then cover the pairs in `routed`.
  std::shared_ptr<const ForwardingTables> tables;
  EndpointPairs routed;

  std::optional<std::string> host;  ///< Nothing for this host; empty if a file does not say.
  std::optional<WallTime> time;     ///< Saved text may have none.
  /// Every node that could be reached is here, so one that is absent has gone.
  bool whole = true;
  /// The counters are totals across clears, not what the hardware holds.
  bool totals = false;
  /// Which port leads where was taken from a cache, and not checked.
  bool cabling_is_cached = false;
  /// It is of all the subnets that this host's ports lead to. This is not stored.
  bool has_every_subnet = false;

  const PortSample& sample(PortRef port) const { return samples[index_of(port.id())]; }
  PortSample& sample(PortRef port) { return samples[index_of(port.id())]; }
  /// The time for rates and for ordering sweeps. A file without counters has none, since a topology's own
  /// time may be in an unknown zone.
  std::optional<WallTime> counter_time() const;
  /// Sets the time of the sweep, and of each of its samples.
  void set_time(std::optional<WallTime> when);
  void redate(const Redating& redating);

  bool selects_every_port() const { return selected.size() == topology->port_count(); }
  bool has_gap(GapKind kind) const;
  /// Whether any port is known to have other partitions than the default one.
  bool is_partitioned() const;
  /// The gap's node and port, as far as the topology has them.
  NodeRef node_of(const Gap& gap) const { return gap.guid ? topology->find_node(*gap.guid) : NodeRef(); }
  PortRef port_of(const Gap& gap) const {
    return gap.guid && gap.port ? topology->find_port(*gap.guid, *gap.port) : PortRef();
  }
  /// Likewise, by its GUID, so the place may be from another sweep.
  NodeRef node_of(const Place& place) const;
  PortRef port_of(const Place& place) const;
};

/// All that says nothing of single ports.
Sweep head_of(const Sweep& sweep);

/// A gap located at a port, or at a whole node.
Gap gap_at(GapKind kind, PortRef port);
Gap gap_at(GapKind kind, NodeRef node);

/// Names each gap, puts the gaps in a stable order, and merges those that cover a whole node into one.
void tidy_gaps(Sweep& sweep);

}  // namespace rdmakit
