#include "source/mad/manager_reader.hpp"

#include <algorithm>
#include <set>

#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

class ManagerReader {
 public:
  ManagerReader(MadEngine& engine, const Sweep& sweep, const RelayAgents& relays,
                std::chrono::milliseconds patience = {})
      : engine_(engine),
        sweep_(sweep),
        relays_(relays),
        patience_(patience),
        ports_(sweep.topology->ports()) {}

  std::optional<SubnetManagers> run();

 private:
  void ask_announced(PortRef port);
  void ask_followed(Lid lid);
  void take_answer(const ManagerInfo& info, std::optional<Lid> lid);
  void add(const SubnetManager& manager);

  MadEngine& engine_;
  const Sweep& sweep_;
  const RelayAgents& relays_;
  const std::chrono::milliseconds patience_;
  const std::vector<PortRef> ports_;
  SubnetManagers found_;
};

SubnetManager manager_at(PortRef port) {
  const NodeRef node = port.node();
  // The planes of an adapter have one manager between them.
  const PortNumber number = plane_of(port) != 0 ? 1 : port->number;
  return {node->guid, node->is_switch() ? PortNumber{0} : number, node->name, port->lid};
}

std::optional<SubnetManagers> ManagerReader::run() {
  std::set<Lid> followed;
  std::set<NodeRef> switches;
  for (const PortRef port : ports_) {
    if (port->master_lid) followed.insert(*port->master_lid);
    if (port->announces_manager && (!port.node()->is_switch() || switches.insert(port.node()).second))
      ask_announced(port);
  }
  if (sweep_.cabling_is_cached) {
    // The manager may have moved since, and this host's own port knows where to.
    engine_.get(engine_.agent(directed_to({}, engine_.keys().of(engine_.own_port_guid()))),
                attribute::port_info, 0, [&](const Reply<PortInfo>& reply) {
                  if (const auto lid = reply.value.management.master_lid) followed.insert(*lid);
                });
  }
  engine_.run();
  for (const SubnetManager& manager : found_) followed.erase(manager.lid.value_or(0));
  for (const PortRef port : ports_) {
    // Its port has just said that no manager runs there.
    if (!sweep_.cabling_is_cached && port->lid && port->state != PortState::unknown)
      followed.erase(*port->lid);
  }
  for (const Lid lid : followed) ask_followed(lid);
  engine_.run();
  if (engine_.missed_deadline()) return std::nullopt;
  std::sort(found_.begin(), found_.end(), [](const SubnetManager& a, const SubnetManager& b) {
    return std::tie(b.state, b.priority, a.guid, a.port) < std::tie(a.state, a.priority, b.guid, b.port);
  });
  return found_;
}

// The manager is a program and its port's agent is firmware, so each gets a record of its own.
void ManagerReader::ask_announced(PortRef port) {
  const auto way = directed_way_to(port, relays_, engine_);
  if (!way) return;
  const auto if_still_announced = [this, port](const Reply<PortInfo>& reply) {
    if (reply.ok() ? reply.value.management.announces_manager : !sweep_.cabling_is_cached)
      add(manager_at(port));
  };
  MadEngine::Agent& manager = engine_.agent(*way);
  manager.allow(patience_);
  engine_.get(manager, attribute::manager_info, 0,
              [this, port, way, if_still_announced](const Reply<ManagerInfo>& reply) {
                if (reply.ok() && reply.value.state) return take_answer(reply.value, port->lid);
                // One that has ended since the discovery is gone, not hung.
                engine_.get(engine_.agent(*way), attribute::port_info,
                            port.node()->is_switch() ? 0 : port->number, if_still_announced);
              });
}

void ManagerReader::ask_followed(Lid lid) {
  const auto owner =
      std::find_if(ports_.begin(), ports_.end(), [&](PortRef port) { return port->lid == lid; });
  const MKey key = engine_.keys().of(owner != ports_.end() ? (*owner)->port_guid : std::nullopt);
  engine_.get(engine_.agent(subnet_agent_at(lid, key)), attribute::manager_info, 0,
              [this, lid](const Reply<ManagerInfo>& reply) {
                if (reply.ok() && reply.value.state) take_answer(reply.value, lid);
              });
}

/// The answer says whose it is, which holds even where a cache's cabling is out of date.
void ManagerReader::take_answer(const ManagerInfo& info, std::optional<Lid> lid) {
  const auto port = std::find_if(ports_.begin(), ports_.end(),
                                 [&](PortRef each) { return each->port_guid == info.port_guid; });
  SubnetManager manager = port != ports_.end() ? manager_at(*port) : SubnetManager{info.port_guid};
  if (!manager.lid) manager.lid = lid;
  manager.state = info.state;
  manager.priority = info.priority;
  add(manager);
}

void ManagerReader::add(const SubnetManager& manager) {
  if (std::none_of(found_.begin(), found_.end(),
                   [&](const auto& known) { return known.has_place_of(manager); }))
    found_.push_back(manager);
}

}  // namespace

std::optional<SubnetManagers> read_managers(MadEngine& engine, const Sweep& sweep,
                                            const RelayAgents& relays) {
  return ManagerReader(engine, sweep, relays).run();
}

void ask_silent_managers_again(MadEngine& engine, Sweep& sweep, const RelayAgents& relays) {
  constexpr std::chrono::seconds for_each_try{1};
  if (!sweep.managers || std::ranges::none_of(*sweep.managers, &SubnetManager::is_silent)) return;
  if (auto again = ManagerReader(engine, sweep, relays, for_each_try).run())
    sweep.managers = std::move(again);
}

}  // namespace rdmakit
