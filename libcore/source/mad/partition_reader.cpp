#include "source/mad/partition_reader.hpp"

#include <algorithm>
#include <map>

#include "model/fabric/hosts.hpp"
#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

class PartitionReader {
 public:
  PartitionReader(MadEngine& engine, Sweep& sweep, const RelayAgents& relays)
      : engine_(engine), sweep_(sweep), relays_(relays) {
    for (const NodeRef node : sweep.topology->nodes()) {
      if (node->type != NodeType::ca || is_built_in(*node)) continue;
      for (const PortRef port : node.ports()) {
        if (port->state != PortState::active || !port.peer()) continue;
        adapters_.push_back(port);
        // One plane stands for all.
        if (plane_of(port) != 0) break;
      }
    }
    std::ranges::sort(adapters_, {}, [](PortRef port) { return std::pair(port.node()->guid, port->number); });
  }

  void run(uint64_t turn) {
    std::vector<PortRef> selected = adapters_;
    std::erase_if(selected, [&](PortRef port) { return !sweep_.selected.contains(port); });
    read_sample(adapters_, turn);
    read_sample(selected, turn);
    engine_.run();
    if (!sweep_.is_partitioned()) return;
    is_sampling_ = false;
    std::erase_if(agents_, [&](const auto& asked) { return !sweep_.partitions.contains(asked.first.id()); });
    for (const PortRef port : adapters_) read_first_block(port);
    engine_.run();
    read_rest_of_odd_tables();
    for (const PortRef port : selected) {
      if (sweep_.partitions.contains(port.id()) && relays_.contains(port.peer().node()) &&
          port.peer().node()->is_switch())
        read_switch_port(port.peer(), 0);
    }
    engine_.run();
  }

 private:
  /// Tables are filled from the start, and most hardware has no more blocks than this.
  static constexpr uint32_t most_blocks = 4;

  void read_sample(const std::vector<PortRef>& ports, uint64_t turn) {
    constexpr size_t sample_size = 32;
    const size_t stride = (ports.size() + sample_size - 1) / sample_size;
    for (size_t index = ports.empty() ? 0 : turn % stride; index < ports.size(); index += stride)
      read_first_block(ports[index]);
  }

  /// Returns whether the block came. A table ends where the node refuses the next block.
  bool take(PortRef port, uint32_t block, const Reply<PKeyBlock>& reply) {
    if (!reply.ok()) {
      if (reply.declined()) return false;
      sweep_.partitions.erase(port.id());
      if (!is_sampling_) record_failure(sweep_, gap_at(GapKind::node_query, port), reply);
      return false;
    }
    PartitionTable& table = sweep_.partitions[port.id()];
    for (const PKey key : reply.value) table.add(key);
    return block + 1 < most_blocks;
  }

  void read_first_block(PortRef port) {
    const auto way = agents_.contains(port) ? std::nullopt : directed_way_to(port, relays_, engine_);
    if (!way) return;
    engine_.get(*(agents_[port] = &engine_.agent(*way)), attribute::partition_table, 0,
                [this, port](const Reply<PKeyBlock>& reply) { take(port, 0, reply); });
  }

  void read_on(PortRef port, uint32_t block) {
    engine_.get(*agents_.at(port), attribute::partition_table, block,
                [=, this](const Reply<PKeyBlock>& reply) {
                  if (take(port, block, reply)) read_on(port, block + 1);
                });
  }

  /// An adapter must not be said to lack a key that is only further back.
  void read_rest_of_odd_tables() {
    constexpr size_t fewest_alike = 4;
    std::map<std::vector<PKey>, std::vector<PortRef>> alike;
    for (const auto& [id, table] : sweep_.partitions) alike[table.keys].emplace_back(*sweep_.topology, id);
    for (const auto& [keys, ports] : alike) {
      const bool is_usual = ports.size() >= fewest_alike && fewest_alike * ports.size() >= adapters_.size();
      if (is_usual && 2 * keys.size() < std::tuple_size_v<PKeyBlock>) continue;
      for (const PortRef port : ports) read_on(port, 1);
    }
    engine_.run();
  }

  /// It reads only as far as it must, and asks whether the table is enforced only if a key is lacking.
  void read_switch_port(PortRef port, uint32_t block) {
    constexpr unsigned port_shift = 16;
    MadEngine::Agent& agent = *relays_.at(port.node());
    const auto done = [=, this, &agent](const Reply<PKeyBlock>& reply) {
      const bool has_more = take(port, block, reply);
      const auto table = sweep_.partitions.find(port.id());
      if (table == sweep_.partitions.end() ||
          table->second.lacks_of(sweep_.partitions.at(port.peer().id())).empty())
        return;
      if (has_more) return read_switch_port(port, block + 1);
      engine_.get(agent, attribute::port_info, port->number, [this, port](const Reply<PortInfo>& info) {
        sweep_.partitions.at(port.id()).is_enforced = info.value.enforces_partitions;
        if (info.ok()) return;
        sweep_.partitions.erase(port.id());
        record_failure(sweep_, gap_at(GapKind::node_query, port), info);
      });
    };
    engine_.get(agent, attribute::partition_table, uint32_t{port->number} << port_shift | block, done);
  }

  MadEngine& engine_;
  Sweep& sweep_;
  const RelayAgents& relays_;
  std::vector<PortRef> adapters_;
  std::map<PortRef, MadEngine::Agent*> agents_;  ///< Of those that have been asked.
  bool is_sampling_ = true;
};

}  // namespace

void read_partitions(MadEngine& engine, Sweep& sweep, const RelayAgents& relays, uint64_t turn) {
  PartitionReader(engine, sweep, relays).run(turn);
}

}  // namespace rdmakit
