#include "source/mad/live_fabric.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "source/mad/discovery.hpp"
#include "source/mad/lid_check.hpp"
#include "source/mad/smp_attributes.hpp"

namespace rdmakit {
namespace {

void report_deadline(Fabric& fabric, bool discovery_was_cut, bool counters_were_wanted) {
  const auto unread =
      std::count_if(fabric.ports().begin(), fabric.ports().end(), [&](const FabricPort& port) {
        const bool has_counters =
            port.counters[PortCounter::rcv_errors] && port.counters[PortCounter::rcv_data];
        return port.selected && (counters_were_wanted ? !has_counters : port.state == PortState::unknown);
      });
  fabric.whole = !discovery_was_cut;
  fabric.gaps.push_back({.kind = GapKind::deadline,
                         .reason = counted(static_cast<uint64_t>(unread), "known port") + " not fully read" +
                                   (discovery_was_cut ? ", and more may not have been found" : "")});
}

std::vector<PortGroup> report_duplicate_lids(Fabric& fabric) {
  std::vector<PortGroup> duplicates;
  for (const LidClash& clash : find_lid_clashes(fabric)) {
    for (const PortGroup& group : clash.claimants) {
      fabric.gaps.push_back(gap_at(GapKind::duplicate_lid, group));
      fabric.gaps.back().lid = clash.lid;
      duplicates.push_back(group);
    }
  }
  return duplicates;
}

void read_selected(MadEngine& engine, Fabric& fabric, CounterReader& reader, bool topology_is_old) {
  for (const PortGroup& group : selected_port_groups(fabric)) {
    if (topology_is_old && is_addressable(group)) {
      verify_lid(engine, fabric, group, [&, group](bool confirmed) {
        if (!confirmed) return;
        if (group[0]->node->is_switch()) refresh_switch_links(engine, fabric, *group[0]->node);
        if (is_addressable(group)) reader.read(group);
      });
    } else if (group[0]->lid || group[0]->state != PortState::unknown) {
      reader.read(group);
    }
  }
}

bool has_counters(const PortGroup& group) {
  return std::any_of(group.begin(), group.end(),
                     [](const FabricPort* port) { return !port->counters.empty(); });
}

}  // namespace

MadTransport& LiveFabric::transport() {
  if (!transport_) transport_ = open_();
  return *transport_;
}

Fabric LiveFabric::sweep(const SweepPlan& plan) {
  Fabric fabric;
  MadOptions options = plan.mad;
  if (plan.on_progress) options.on_progress = [&] { plan.on_progress(fabric.nodes().size()); };
  if (plan.topology) {
    transport_.reset();  // libibnetdisc opens the port itself, and ibsim serves one opener at a time.
    fabric = plan.topology(options);
  }
  fabric.time = WallClock::now();
  fabric.cabling_is_cached = plan.topology_is_old;
  if (plan.topology && !plan.read_counters) {
    if (plan.select) plan.select(fabric);
    return fabric;
  }

  capabilities_.clear();
  MadEngine engine(transport(), options);
  CounterReader reader(engine, fabric, capabilities_, plan.details);
  const bool read_at_once = plan.read_counters && !plan.topology && !plan.select;
  if (!plan.topology) {
    discover(engine, fabric, [&](PortGroup group) {
      if (read_at_once) reader.read(std::move(group));
    });
  }
  const bool discovery_was_cut = engine.missed_deadline();
  const std::vector<PortGroup> duplicates = report_duplicate_lids(fabric);
  if (plan.select) plan.select(fabric);

  if (plan.read_counters && !read_at_once) read_selected(engine, fabric, reader, plan.topology_is_old);
  engine.run();
  // Of the ports that claim one LID, only the one that it leads to may keep what was read there.
  for (const PortGroup& group : duplicates) {
    if (has_counters(group)) verify_lid(engine, fabric, group, [](bool) {});
  }
  engine.run();
  if (engine.missed_deadline()) report_deadline(fabric, discovery_was_cut, plan.read_counters);
  return fabric;
}

bool LiveFabric::poll(Fabric& fabric, const MadOptions& options) {
  // Agents that gave nothing are left alone until the next sweep: waiting for them would break the beat.
  std::vector<PortGroup> groups = selected_port_groups(fabric);
  std::erase_if(groups, [](const PortGroup& group) { return !has_counters(group); });
  const auto old_gaps = std::ssize(fabric.gaps);
  std::vector<std::pair<const FabricPort*, std::optional<uint64_t>>> link_downs;

  MadEngine engine(transport(), options);
  CounterReader reader(engine, fabric, capabilities_, Details::none);
  for (PortGroup& group : groups) {
    std::erase_if(group, [](const FabricPort* port) {
      return !port->link_is_up() || !port->counters[PortCounter::rcv_data] ||
             !port->counters[PortCounter::rcv_errors];
    });
    for (FabricPort* port : group) {
      link_downs.emplace_back(port, port->counters[PortCounter::link_downed]);
      port->counters = {};
    }
    if (!group.empty()) reader.read(group);
  }
  bool changed = false;
  watch_some_links(engine, fabric, changed);
  engine.run();

  // Only after the counters: a LID that still leads to its node now did so while they were read.
  for (const PortGroup& group : groups) {
    if (has_counters(group)) verify_lid(engine, fabric, group, [](bool) {});
  }
  engine.run();
  const bool lid_moved = std::any_of(fabric.gaps.begin() + old_gaps, fabric.gaps.end(),
                                     [](const Gap& gap) { return gap.kind == GapKind::stale_lid; });
  const bool link_fell = std::any_of(link_downs.begin(), link_downs.end(), [](const auto& before) {
    return before.first->counters[PortCounter::link_downed] > before.second;
  });
  return !changed && !lid_moved && !link_fell;
}

/// No counter tells of a link that came up, so each poll looks at the state of a few more switch ports.
void LiveFabric::watch_some_links(MadEngine& engine, Fabric& fabric, bool& changed) {
  constexpr size_t ports_per_poll = 256;
  std::unordered_map<Lid, MadEngine::Agent*> agents;
  std::set<std::optional<Guid>> troubled;
  for (const Gap& gap : fabric.gaps) {
    if (gap.kind != GapKind::silent_neighbor) troubled.insert(gap.guid);
  }
  auto& ports = fabric.ports();
  for (size_t seen = 0, asked = 0; seen < ports.size() && asked < ports_per_poll; ++seen) {
    const FabricPort& port = ports[next_watched_port_++ % ports.size()];
    if (!port.node->is_switch() || !port.lid || troubled.contains(port.node->guid) ||
        port.state == PortState::unknown)
      continue;
    MadEngine::Agent*& agent = agents[*port.lid];
    if (agent == nullptr) agent = &engine.agent(subnet_agent_at(*port.lid));
    engine.submit(*agent, {IB_ATTR_PORT_INFO, port.number}, [&port, &changed](const MadReply& reply) {
      changed = changed ||
                (reply.ok() && port_state_from_code(field(reply.payload, IB_PORT_STATE_F)) != port.state);
    });
    ++asked;
  }
}

std::vector<const FabricPort*> LiveFabric::clear(
    Fabric& fabric, const std::vector<std::pair<const FabricPort*, CounterSet>>& targets,
    const MadOptions& options) {
  MadEngine engine(transport(), options);
  std::set<const FabricPort*> failed;
  for (const auto& target : targets) {
    const FabricPort& port = *target.first;
    for (const Query& query : clearing_queries(port.number, target.second, capabilities_.at(*port.lid))) {
      engine.submit(engine.performance_agent(*port.lid), query, [&, query](const MadReply& reply) {
        if (reply.ok()) return;
        failed.insert(&port);
        record_failure(fabric, gap_at(GapKind::counter_query, port),
                       "reset of " + pma_attribute_name(query.attribute), reply);
      });
    }
  }
  engine.run();
  return {failed.begin(), failed.end()};
}

}  // namespace rdmakit
