#include "source/mad/live_source.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "model/delta.hpp"
#include "model/fabric/paths.hpp"
#include "model/fabric/port_lookup.hpp"
#include "source/mad/discovery.hpp"
#include "source/mad/lid_check.hpp"
#include "source/mad/link_recheck.hpp"
#include "source/mad/manager_reader.hpp"
#include "source/mad/partition_reader.hpp"
#include "source/mad/physical_reader.hpp"
#include "source/mad/rate_surveyor.hpp"
#include "source/mad/table_reader.hpp"

namespace rdmakit {
namespace {

bool has_errors_and_traffic(const PortSample& sample) {
  return sample[PortCounter::rcv_errors] &&
         (sample[PortCounter::rcv_data] || sample.invalid(PortCounter::rcv_data));
}

bool has_counters(const Sweep& sweep, const PortGroup& group) {
  return std::any_of(group.begin(), group.end(), [&](PortRef port) { return !sweep.sample(port).empty(); });
}

void report_deadline(Sweep& sweep, bool discovery_was_cut, const ReadPlan& plan) {
  uint64_t unread = 0;
  for (const PortRef port : sweep.topology->ports()) {
    const bool is_read = plan.data == Data::cabling ? port->state != PortState::unknown
                                                    : has_errors_and_traffic(sweep.sample(port));
    if (sweep.selected.contains(port) && !is_read) ++unread;
  }
  sweep.whole = !discovery_was_cut;
  const bool only_physical = unread == 0 && plan.vendor != VendorData::none;
  std::string reason =
      (only_physical ? "the physical layer" : counted(unread, "known port")) + " not fully read";
  if (discovery_was_cut) reason += ", and more may not have been found";
  if (plan.needs_routes()) reason += "; some routes may not have been followed";
  if (plan.vendor != VendorData::none && !only_physical) reason += "; the physical layer was not all read";
  if (plan.managers && (!sweep.managers || std::ranges::any_of(*sweep.managers, &SubnetManager::is_silent)))
    reason += "; the subnet managers had not all answered";
  sweep.gaps.push_back({.kind = GapKind::deadline, .reason = std::move(reason)});
}

std::vector<PortGroup> report_duplicate_lids(Sweep& sweep) {
  std::vector<PortGroup> duplicates;
  for (const LidClash& clash : find_lid_clashes(*sweep.topology)) {
    for (const PortGroup& group : clash.claimants) {
      sweep.gaps.push_back(gap_at(GapKind::duplicate_lid, group));
      sweep.gaps.back().lid = clash.lid;
      duplicates.push_back(group);
    }
  }
  return duplicates;
}

void read_selected(SubnetAgents& agents, SweepBuilder& builder, CounterReader& reader,
                   RateSurveyor& surveyor) {
  for (const PortGroup& group : selected_port_groups(builder.sweep())) {
    surveyor.sound_out(group);
    if (builder.sweep().cabling_is_cached && is_addressable(group)) {
      verify_lid(agents, builder.sweep(), group, [&, group] {
        if (group[0].node()->is_switch()) refresh_switch_links(agents, builder, group[0].node());
        if (is_addressable(group)) reader.read(group);
      });
    } else if (group[0]->lid || group[0]->state != PortState::unknown) {
      reader.read(group);
    }
  }
}

/// The tables come in between, since they may decide which ports are selected.
void select_and_read_routes(MadEngine& engine, Sweep& sweep, const RelayAgents& relays,
                            const ReadPlan& plan) {
  const Selection chosen = choose_ports(sweep, plan.ports);
  if (plan.all_routes) pair_with_all(sweep, chosen);
  if (plan.needs_routes()) read_tables(engine, sweep, relays, plan.all_routes && plan.may_ask_vendor());
  keep_chosen(sweep, plan.ports, chosen);
}

/// Counters are read during discovery, unless the plan must first see the names to choose among them.
/// Returns the ports whose link was lost meanwhile.
std::vector<PortRef> ask_the_fabric(MadEngine& engine, SweepBuilder& builder, const ReadPlan& plan,
                                    CapabilitiesByLid& capabilities, SweepMemory* memory) {
  Sweep& sweep = builder.sweep();
  CounterReader reader(engine, sweep, capabilities, plan.data);
  RateSurveyor surveyor(engine, builder, plan);
  const bool must_discover = builder.topology().node_count() == 0;
  const bool read_at_once = plan.data != Data::cabling && must_discover && plan.ports.everything();
  RelayAgents relays;
  if (must_discover) {
    const auto on_addressed = [&](PortGroup group, const PortListener& listener) {
      if (!read_at_once) return;
      surveyor.sound_out(group);
      reader.read(std::move(group), listener);
    };
    relays = discover(engine, builder, on_addressed, read_at_once ? memory : nullptr);
  } else if (plan.managers || plan.needs_routes() || plan.partitions) {
    relays = relay_agents_of(engine, builder.topology());
  }
  const bool discovery_was_cut = engine.missed_deadline();
  builder.settle_names(plan.names);
  const std::vector<PortGroup> duplicates = report_duplicate_lids(sweep);
  SubnetAgents agents(engine, builder.topology());
  select_and_read_routes(engine, sweep, relays, plan);

  if (plan.data != Data::cabling && !read_at_once) read_selected(agents, builder, reader, surveyor);
  engine.run();
  // Of the ports that claim one LID, only the one that it leads to may keep what was read there.
  for (const PortGroup& group : duplicates) {
    if (has_counters(sweep, group)) verify_lid(agents, sweep, group);
  }
  engine.run();
  if (plan.managers) sweep.managers = read_managers(engine, sweep, relays);
  // A table does not say whose it is, and a cache's cables may have moved.
  if (plan.partitions && !sweep.cabling_is_cached) read_partitions(engine, sweep, relays, plan.turn);
  // A vendor's agent that ignores a register says nothing about the way to it.
  sweep.losses = engine.losses();
  if (plan.vendor != VendorData::none) read_physical_layer(engine, builder, plan.vendor);
  surveyor.run();
  ask_silent_managers_again(engine, sweep, relays);
  if (engine.missed_deadline()) report_deadline(sweep, discovery_was_cut, plan);
  return must_discover ? recheck_links(engine, builder, relays) : std::vector<PortRef>();
}

/// Carries a link that an earlier attempt lost over to this one, which may have found it down.
void remember_lost_link(SweepBuilder& builder, PortRef earlier) {
  const PortLookup lookup(builder.topology());
  const PortRef port = lookup.find(earlier);
  const PortRef peer = lookup.find(earlier.peer());
  if (port && peer && !port.peer() && !peer.peer()) builder.connect(port, peer);
  if (port) note_lost_link(builder, port);
}

bool a_link_fell(const Sweep& before, const Sweep& after) {
  for (size_t port = 0; port < after.samples.size(); ++port) {
    const auto change = Delta(&before.samples[port], after.samples[port])[PortCounter::link_downed];
    if (change && change->count > 0) return true;
  }
  return false;
}

}  // namespace

MadTransport& LiveSource::transport(Data data) {
  if (!transport_) transport_ = settings_.connect(data);
  return *transport_;
}

MadOptions LiveSource::limited_options(SteadyTime start) const {
  MadOptions options = settings_.mad;
  if (settings_.time_limit) options.deadline = start + steady_duration(*settings_.time_limit);
  return options;
}

/// Empty if it is left to native discovery.
Sweep LiveSource::known_cabling(Data data, const MadOptions& options) {
  if (!settings_.cache && !settings_.discovery) return {};
  transport_.reset();  // libibnetdisc opens the port itself, and ibsim serves one opener at a time.
  Sweep cabling = settings_.cache ? settings_.cache() : settings_.discovery(data, options);
  cabling.cabling_is_cached = static_cast<bool>(settings_.cache);
  return cabling;
}

Sweep LiveSource::read(const ReadPlan& plan, const OnProgress& on_progress, SteadyTime start) {
  MadOptions options = limited_options(start);
  const Data access = plan.needs_lids() ? Data::counters : Data::cabling;
  SweepBuilder builder(known_cabling(access, options));
  const WallTime time = WallClock::now();
  if (!plan.needs_lids() && !plan.managers && !plan.needs_routes() && builder.topology().node_count() > 0) {
    builder.settle_names(plan.names);
    apply_filter(builder.sweep(), plan.ports);
  } else {
    if (on_progress) options.on_progress = [&] { on_progress(builder.topology().node_count()); };
    const auto attempt = [&](SweepMemory* memory) {
      MadEngine engine(transport(access), options);
      capabilities_.clear();
      return ask_the_fabric(engine, builder, plan, capabilities_, memory);
    };
    std::optional<SweepMemory> memory;
    if (plan.earlier != nullptr) memory.emplace(*plan.earlier, plan.turn);
    const std::vector<PortRef> lost = attempt(memory ? &*memory : nullptr);
    // Directed routes across a lost cable made healthy nodes look silent, and a new discovery goes around it.
    const auto led_to_a_switch = [](PortRef port) { return port.peer() && port.peer().node()->is_switch(); };
    if (std::any_of(lost.begin(), lost.end(), led_to_a_switch) || (memory && memory->is_disproved)) {
      const SweepBuilder first = std::exchange(builder, SweepBuilder());
      attempt(nullptr);
      for (const PortRef port : lost) remember_lost_link(builder, port);
    }
  }
  Sweep sweep = std::move(builder).finish();
  // A saved sweep has one time, so a live one that is compared with it must count from the same point.
  sweep.set_time(time);
  tidy_gaps(sweep);
  return sweep;
}

LiveSource::Poll LiveSource::poll(const Sweep& earlier) {
  Poll poll{earlier};
  Sweep& sweep = poll.sweep;
  MadEngine engine(transport(Data::counters), limited_options(SteadyClock::now()));
  SubnetAgents agents(engine, *sweep.topology);
  CounterReader reader(engine, sweep, capabilities_, Data::counters);
  // Agents that gave nothing are left alone until the next sweep: waiting for them would break the beat.
  std::vector<PortGroup> groups = selected_port_groups(earlier);
  for (PortGroup& group : groups) {
    std::erase_if(group, [&](PortRef port) {
      return !port->link_is_up() || !has_errors_and_traffic(earlier.sample(port));
    });
    for (const PortRef port : group) sweep.sample(port) = {};
    if (!group.empty()) reader.read(group);
  }
  watch_some_links(agents, poll);
  engine.run();

  // Only after the counters: a LID that still leads to its node now did so while they were read.
  for (const PortGroup& group : groups) {
    if (has_counters(sweep, group)) verify_lid(agents, sweep, group);
  }
  engine.run();
  const bool lid_moved = std::any_of(sweep.gaps.begin() + std::ssize(earlier.gaps), sweep.gaps.end(),
                                     [](const Gap& gap) { return gap.kind == GapKind::stale_lid; });
  poll.changed = poll.changed || lid_moved || a_link_fell(earlier, sweep);
  tidy_gaps(sweep);
  return poll;
}

/// No counter tells of a link that came up, so each poll looks at the state of a few more switch ports.
void LiveSource::watch_some_links(SubnetAgents& agents, Poll& poll) {
  constexpr size_t ports_per_poll = 256;
  std::unordered_map<Lid, MadEngine::Agent*> by_lid;
  std::set<std::optional<Guid>> troubled;
  for (const Gap& gap : poll.sweep.gaps) {
    if (gap.kind != GapKind::silent_neighbor) troubled.insert(gap.guid);
  }
  const auto ports = poll.sweep.topology->ports();
  for (size_t seen = 0, asked = 0; seen < ports.size() && asked < ports_per_poll; ++seen) {
    const PortRef port = ports[next_watched_port_++ % ports.size()];
    if (!port.node()->is_switch() || !port->lid || troubled.contains(port.node()->guid) ||
        port->state == PortState::unknown)
      continue;
    MadEngine::Agent*& agent = by_lid[*port->lid];
    if (agent == nullptr) agent = &agents.of(port);
    agents.engine().get(*agent, attribute::port_info, port->number,
                        [port, &poll](const Reply<PortInfo>& reply) {
                          poll.changed = poll.changed || (reply.ok() && reply.value.state != port->state);
                        });
    ++asked;
  }
}

Selection LiveSource::clear(ClearPermit permit, Sweep& sweep, const ResetPlan& targets) {
  // The Sets get no deadline: one that is cut short would leave nobody knowing what was cleared.
  MadEngine engine(transport(Data::counters), settings_.mad);
  Selection failed;
  for (const auto& [port, counters] : targets) {
    const auto done = [&, target = port](const MadResult& result) {
      if (result.ok()) return;
      failed.insert(target);
      Gap gap = gap_at(GapKind::counter_query, target);
      gap.attribute = fmt::format("reset of {}", result.attribute->name);
      gap.reason = result.reason();
      sweep.gaps.push_back(std::move(gap));
    };
    for (size_t index = 0; index < attribute::of_counter_blocks.size(); ++index) {
      const auto block = static_cast<CounterBlock>(index);
      if (const uint32_t mask = clearing_mask(capabilities_.at(*port->lid), block, counters); mask != 0)
        engine.clear(engine.performance_agent(*port->lid), port->number, {permit, block, mask}, done);
    }
  }
  engine.run();
  return failed;
}

}  // namespace rdmakit
