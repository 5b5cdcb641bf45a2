#include "source/mad/table_reader.hpp"

#include <bitset>
#include <utility>

namespace rdmakit {
namespace {

constexpr size_t lids_per_block = ForwardingTables::block_size;
/// Some LIDs of one block.
using BlockLids = std::bitset<lids_per_block>;

/// Each block that arrives tells at which switches its LIDs are needed next.
class TableReader {
 public:
  TableReader(MadEngine& engine, Sweep& sweep, const RelayAgents& relays, ForwardingTables& tables)
      : engine_(engine),
        sweep_(sweep),
        relays_(relays),
        tables_(tables),
        switches_(sweep.topology->node_count()) {}

  void want_routes(const Endpoints& from, const Endpoints& to);

 private:
  struct WantedBlock {
    BlockLids lids;
    bool is_read = false;
  };
  struct Progress {
    bool is_wanted = false;
    std::optional<Lid> top;
    std::vector<WantedBlock> blocks;
    bool has_failed = false;
  };

  void want(NodeRef node, size_t block, BlockLids lids);
  Progress& progress_at(NodeRef node) { return switches_[index_of(node.id())]; }
  void identify(NodeRef node);
  void read_top(NodeRef node);
  void read_block(NodeRef node, size_t block);
  void pass_on(NodeRef node, size_t block, BlockLids lids);
  void fail(NodeRef node, const MadResult& result);
  void fail(NodeRef node, std::string reason);

  MadEngine& engine_;
  Sweep& sweep_;
  const RelayAgents& relays_;
  ForwardingTables& tables_;
  std::vector<Progress> switches_;  ///< By node id.
};

void TableReader::want_routes(const Endpoints& from, const Endpoints& to) {
  std::map<size_t, BlockLids> blocks;
  for (const Endpoint& receiver : to) {
    for (const Lid lid : receiver.lids) blocks[lid / lids_per_block].set(lid % lids_per_block);
  }
  for (const Neighbours& senders : group_by_switch(from)) {
    const NodeRef first = senders.members[0]->first_switch();
    for (const auto& [block, lids] : blocks) {
      if (first) want(first, block, lids);
    }
  }
}

void TableReader::want(NodeRef node, size_t block, BlockLids lids) {
  Progress& progress = progress_at(node);
  if (!std::exchange(progress.is_wanted, true)) identify(node);
  if (progress.blocks.size() <= block) progress.blocks.resize(block + 1);
  WantedBlock& wanted = progress.blocks[block];
  if (wanted.lids.none() && progress.top) read_block(node, block);
  const BlockLids added = lids & ~wanted.lids;
  wanted.lids |= added;
  if (wanted.is_read && added.any()) pass_on(node, block, added);
}

/// A table does not say whose it is, and a cache's cables may have moved.
void TableReader::identify(NodeRef node) {
  if (!relays_.contains(node)) return fail(node, "no directed route to it is known");
  if (!sweep_.cabling_is_cached) return read_top(node);
  engine_.get(*relays_.at(node), attribute::node_info, 0, [this, node](const Reply<NodeInfo>& reply) {
    if (!reply.ok()) return fail(node, reply);
    reply.value.guid == node->guid ? read_top(node)
                                   : fail(node, "the cables to it have moved since the cache");
  });
}

void TableReader::read_top(NodeRef node) {
  engine_.get(*relays_.at(node), attribute::switch_info, 0, [this, node](const Reply<SwitchInfo>& reply) {
    if (!reply.ok()) return fail(node, reply);
    tables_.set_top(node, reply.value.table_top);
    progress_at(node).top = reply.value.table_top;
    for (size_t block = 0; block < progress_at(node).blocks.size(); ++block) {
      if (progress_at(node).blocks[block].lids.any()) read_block(node, block);
    }
  });
}

void TableReader::read_block(NodeRef node, size_t block) {
  if (block * lids_per_block > progress_at(node).top) return;
  engine_.get(*relays_.at(node), attribute::forwarding_table, static_cast<uint32_t>(block),
              [this, node, block](const Reply<ForwardingTables::Block>& reply) {
                if (!reply.ok()) return fail(node, reply);
                tables_.set_block(node, block, reply.value);
                WantedBlock& wanted = progress_at(node).blocks.at(block);
                wanted.is_read = true;
                pass_on(node, block, wanted.lids);
              });
}

void TableReader::pass_on(NodeRef node, size_t block, BlockLids lids) {
  // Most LIDs of a block leave by a few ports.
  std::array<BlockLids, ForwardingTables::no_route + 1> by_exit{};
  std::vector<PortNumber> exits;
  for (size_t offset = 0; offset < lids_per_block; ++offset) {
    if (!lids[offset]) continue;
    const PortNumber number = tables_.exit_for(node, static_cast<Lid>(block * lids_per_block + offset))
                                  .value_or(ForwardingTables::no_route);
    if (by_exit.at(number).none()) exits.push_back(number);
    by_exit.at(number).set(offset);
  }
  for (const PortNumber number : exits) {
    const PortRef exit = node.port(number);
    if (exit && exit.peer() && exit.peer().node()->is_switch())
      want(exit.peer().node(), block, by_exit.at(number));
  }
}

void TableReader::fail(NodeRef node, const MadResult& result) {
  if (result.outcome != MadOutcome::deadline) fail(node, result.reason());
}

void TableReader::fail(NodeRef node, std::string reason) {
  if (std::exchange(progress_at(node).has_failed, true)) return;
  Gap gap = gap_at(GapKind::table_query, node);
  gap.attribute = attribute::forwarding_table.name;
  gap.reason = std::move(reason);
  sweep_.gaps.push_back(std::move(gap));
}

}  // namespace

void read_tables(MadEngine& engine, Sweep& sweep, const RelayAgents& relays, bool asks_if_adaptive) {
  auto tables = std::make_shared<ForwardingTables>();
  TableReader reader(engine, sweep, relays, *tables);
  reader.want_routes(sweep.routed.some, sweep.routed.others);
  reader.want_routes(sweep.routed.others, sweep.routed.some);
  engine.run();
  const auto last_answer = std::make_shared<SteadyTime>(engine.now());
  for (const auto& [node, agent] : relays) {
    if (!asks_if_adaptive || !tables->top_of(node) || !attribute::adaptive_routing.is_offered({*node}))
      continue;
    // No rule needs the answer, so its absence is no gap.
    engine.get(engine.casual_agent(agent->destination()), attribute::adaptive_routing, 0,
               [&engine, tables, last_answer, asked = node](const Reply<bool>& reply) {
                 if (!reply.ok()) return;
                 tables->set_adaptive(asked, reply.value);
                 *last_answer = engine.now();
               });
  }
  // Switches that do not know the attribute may stay silent, which must not cost a whole timeout.
  constexpr std::chrono::milliseconds patience{30};
  engine.run([&] { return engine.now() < *last_answer + patience; });
  sweep.tables = std::move(tables);
}

}  // namespace rdmakit
