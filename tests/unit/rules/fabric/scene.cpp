#include "unit/rules/fabric/scene.hpp"
#include "analysis/plan/planned_cabling.hpp"
#include "model/fabric/paths.hpp"

namespace rdmakit::testing {

Scene::Scene() : fabric({}, 1) {
  fabric.age(100);
  fabric.pass_time(1h);
  baseline = fabric.sweep();
  for (unsigned number = 3; number < fabric.host_count(); ++number) fabric.reboot(number);
  fabric.pass_time(10min);
}

SweepBuilder& Scene::builder() {
  return builder_ ? *builder_ : builder_.emplace(fabric.sweep());
}

PhysicalLayer& Scene::physical() {
  if (!physical_) sweep().physical = physical_ = std::make_shared<PhysicalLayer>();
  return *physical_;
}

PortReadings& Scene::readings(PortRef port) {
  return physical().ports[swept(port).id()];
}

NodeReadings& Scene::readings(NodeRef node) {
  return physical().nodes[builder().topology().find_node(node->guid).id()];
}

void Scene::fail(GapKind kind, const std::string& attribute, bool leaves_counters) {
  Gap gap = gap_at(kind, swept(host));
  gap.attribute = attribute;
  gap.reason = "no answer";
  builder().add_gap(gap);
  if (!leaves_counters) sweep().sample(swept(host)) = PortSample();
}

PortRef Scene::add_empty_port() {
  const PortRef empty = builder().add_port(swept(host.peer()).node(), 99);
  builder().edit(empty).state = PortState::down;
  return empty;
}

void Scene::select_only(PortRef swept_port) {
  sweep().selected = {};
  sweep().selected.insert(swept_port);
}

void Scene::hang_host(unsigned number) {
  for (unsigned rail = 0; rail < fabric.shape.rails; ++rail) fabric.hang(fabric.adapter(number, rail).node());
}

void Scene::route(const std::map<NodeRef, PortRef>& exits_for_host, bool crowds_first_uplink) {
  const Endpoints adapters = all_adapters(builder().topology());
  const auto tables = std::make_shared<ForwardingTables>();
  for (const NodeRef node : builder().topology().nodes()) {
    if (!node->is_switch()) continue;
    ForwardingTables::Block block{};
    for (const Endpoint& to : adapters) {
      const unsigned uplink = crowds_first_uplink ? 0 : to.lids[0] % fabric.shape.spines;
      PortNumber exit = fabric.uplink(0, uplink)->number;
      for (const PortRef port : node.ports()) {
        if (port.peer() == to.port || (port.peer() && port.peer().node() == to.first_switch()))
          exit = port->number;
      }
      block.at(to.lids[0]) = exit;
    }
    for (const auto& [at, exit] : exits_for_host) {
      if (at->guid == node->guid)
        block.at(host->lid.value_or(0)) = exit ? exit->number : ForwardingTables::no_route;
    }
    tables->set_top(node, ForwardingTables::block_size - 1);
    tables->set_block(node, 0, block);
  }
  sweep().routed = {adapters, adapters};
  sweep().tables = tables;
}

const Findings& Scene::check() {
  finished_ = std::move(builder()).finish();
  verdict_ = check_fabric({.sweep = finished_,
                           .baseline = baseline ? &*baseline : nullptr,
                           .expected = plan ? &plan->cabling : nullptr,
                           .all_routes = true,
                           .plan = plan,
                           .each_host = each_host});
  return verdict_.findings;
}

}  // namespace rdmakit::testing
