#include "unit/support/aged_fabric.hpp"

#include "model/fabric/links.hpp"

namespace rdmakit::testing {

AgedFabric::AgedFabric(Shape chosen, unsigned seed) : shape(chosen), random_(seed) {
  const auto cable = [this](NodeRef a, NodeRef b) {
    const PortRef near = hardware_.add_port(a, static_cast<PortNumber>(a.port_count() + 1));
    hardware_.connect(near, hardware_.add_port(b, static_cast<PortNumber>(b.port_count() + 1)));
    return near;
  };
  hosts_.resize(size_t{shape.leaves_per_rail} * shape.hosts_per_leaf);
  for (unsigned spine = 0; spine < shape.spines; ++spine)
    spines_.push_back(add_node(NodeType::switch_, fmt::format("spine{}", spine)));
  for (unsigned index = 0; index < shape.rails * shape.leaves_per_rail; ++index) {
    leaves_.push_back(add_node(NodeType::switch_, fmt::format("leaf{}", index)));
    for (unsigned slot = 0; slot < shape.hosts_per_leaf; ++slot) {
      const unsigned host = index / shape.rails * shape.hosts_per_leaf + slot;
      hosts_[host].push_back(cable(
          add_node(NodeType::ca, fmt::format("h{} mlx5_{}", host, index % shape.rails)), leaves_.back()));
    }
    for (unsigned nth = 0; nth < shape.spines * shape.parallel_uplinks; ++nth)
      cable(leaves_.back(), spines_[nth % shape.spines]);
  }
  for (const PortRef port : hardware_.topology().ports()) {
    const NodeRef node = port.node();
    hardware_.edit(port) = {port->number, PortState::active, PhysicalState::link_up,
                            LinkRate{4, LinkSpeed::hdr}};
    hardware_.edit(port).lid = static_cast<Lid>(node->guid);
  }
  for (const NodeRef node : hardware_.topology().nodes()) start_again(node);
}

NodeRef AgedFabric::add_node(NodeType type, const std::string& name) {
  const NodeRef node = hardware_.add_node(hardware_.topology().node_count() + 1);
  hardware_.edit(node) = {node->guid, type, name};
  return node;
}

PortRef AgedFabric::uplink(unsigned leaf_index, unsigned nth) const {
  return leaf(leaf_index).port(static_cast<PortNumber>(shape.hosts_per_leaf + 1 + nth));
}

void AgedFabric::add(PortRef port, PortCounter counter, uint64_t count) {
  PortSample& sample = hardware_.sweep().sample(port);
  const CounterInfo& info = describe(counter).info;
  const uint64_t full = all_ones(is_error(info.symptom) ? info.bits : 62);
  const uint64_t value = std::min(full, sample[counter].value_or(0) + count);
  sample.set(counter, value, value == full);
}

void AgedFabric::start_again(NodeRef node) {
  started_[node] = now_;
  for (const PortRef port : node.ports()) {
    for (const PortCounterInfo& counter : port_counters()) {
      if (counter.id <= PortCounter::rcv_packets) hardware_.sweep().sample(port).set(counter.id, 0);
    }
  }
}

void AgedFabric::link_goes_down_at(PortRef port, unsigned times) {
  if (!port) return;
  add(port, PortCounter::link_downed, times);
  add(port, PortCounter::xmit_discards, below(50) == 0 ? below(30'000) : below(20));
}

void AgedFabric::pass_time(std::chrono::seconds span) {
  now_ += span;
  const auto seconds = static_cast<uint64_t>(span.count());
  for (const PortRef port : hardware_.topology().ports()) {
    if (!port.peer() || is_idle) continue;
    for (const PortCounter counter : {PortCounter::rcv_data, PortCounter::xmit_data})
      add(port, counter, seconds * (1'000'000 + below(1'000'000'000)));
    add(port, PortCounter::xmit_wait, seconds * below(1000));
  }
}

void AgedFabric::reboot(unsigned host) {
  // The link comes up once or twice in a boot, and now and then one rail trains once more.
  const unsigned times = 1 + below(2);
  for (const PortRef rail : hosts_.at(host)) {
    start_again(rail.node());
    link_goes_down_at(rail.peer(), times + (below(20) == 0 ? 1 : 0));
    const auto ports = any_switch().ports();
    add(ports[below(ports.size())], PortCounter::rcv_switch_relay_errors, below(900));
  }
}

void AgedFabric::restart(NodeRef switch_node) {
  start_again(switch_node);
  for (const PortRef port : switch_node.ports()) link_goes_down_at(port.peer(), 1);
}

void AgedFabric::clear(NodeRef node) {
  for (const PortRef port : node.ports()) {
    for (const PortCounterInfo& counter : port_counters()) {
      if (counter.id <= PortCounter::xmit_wait) hardware_.sweep().sample(port).set(counter.id, 0);
    }
  }
}

NodeRef AgedFabric::any_switch() {
  const unsigned index = below(leaves_.size() + spines_.size());
  return index < leaves_.size() ? leaves_[index] : spines_[index - leaves_.size()];
}

void AgedFabric::age(unsigned events, bool with_restarts) {
  for (unsigned event = 0; event < events; ++event) {
    const unsigned lot = below(100);
    // A few hosts are being debugged, and boot far more often.
    const unsigned host = below(4) == 0 ? host_count() - 1 : below(host_count());
    const NodeRef node = lot == 5 ? adapter(host, below(shape.rails)).node() : any_switch();
    const auto is_spared = [&](PortRef rail) { return spared.contains(rail.node()); };
    if (lot < 3 && with_restarts && !spared.contains(node)) restart(node);
    if (lot >= 4 && lot < 6 && !spared.contains(node)) clear(node);
    if (lot >= 6 && lot < 10) pass_time(std::chrono::seconds(600 + below(200'000)));
    if (lot >= 10 && std::none_of(hosts_[host].begin(), hosts_[host].end(), is_spared)) {
      now_ += std::chrono::minutes(5);
      reboot(host);
    }
  }
}

void AgedFabric::flap(PortRef port, unsigned times) {
  for (const PortRef end : {port, port.peer()}) link_goes_down_at(end, times);
}

void AgedFabric::narrow(PortRef port) {
  hardware_.edit(port).rate = hardware_.edit(port.peer()).rate = LinkRate{1, LinkSpeed::hdr};
}

void AgedFabric::pull(PortRef port) {
  if (!port.peer()) return;
  for (const PortRef end : {port, port.peer()}) {
    pulled_[end] = end.peer();
    link_goes_down_at(end, 1);
    hardware_.edit(end).state = PortState::down;
    hardware_.edit(end).physical_state = PhysicalState::polling;
    hardware_.edit(end).rate.reset();
  }
  hardware_.disconnect(port);
}

void AgedFabric::power_off(NodeRef node) {
  for (const PortRef port : node.ports()) pull(port);
}

void AgedFabric::plug(PortRef port) {
  if (!port.peer()) hardware_.connect(port, pulled_.at(port));
  for (const PortRef end : {port, port.peer()}) {
    hardware_.edit(end).state = PortState::active;
    hardware_.edit(end).physical_state = PhysicalState::link_up;
    hardware_.edit(end).rate = LinkRate{4, LinkSpeed::hdr};
  }
}

void AgedFabric::power_on(NodeRef node) {
  start_again(node);
  for (const PortRef port : node.ports()) plug(port);
}

Sweep AgedFabric::sweep() const {
  SweepBuilder found;
  const auto copy = [&](NodeRef node) {
    const NodeRef twin = found.add_node(node->guid);
    found.edit(twin) = *node;
    if (shape.tells_uptime)
      found.edit(twin).uptime_seconds =
          std::chrono::floor<std::chrono::seconds>(now_ - started_.at(node)).count();
    for (const PortRef port : node.ports()) {
      const PortRef added = found.add_port(twin, port->number);
      found.edit(added) = *port;
      found.sweep().sample(added) = hardware_.sweep().sample(port);
    }
  };
  const auto twin_of = [&](PortRef port) {
    return found.topology().find_port(port.node()->guid, port->number);
  };
  std::vector<NodeRef> reached{adapter(0).node()};
  copy(reached[0]);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const PortRef port : reached[next].ports()) {
      const PortRef peer = port.peer();
      if (peer && hung_.contains(peer.node())) found.add_gap(gap_at(GapKind::silent_neighbor, twin_of(port)));
      if (!peer || hung_.contains(peer.node())) continue;
      if (!twin_of(peer)) copy(reached.emplace_back(peer.node()));
      found.connect(twin_of(port), twin_of(peer));
    }
  }
  Sweep sweep = std::move(found).finish();
  sweep.set_time(now_);
  tidy_gaps(sweep);
  return sweep;
}

}  // namespace rdmakit::testing
