#pragma once

#include <set>

#include "source/mad/discovery.hpp"

// The inside of discover(). discovery.cpp has the walk, and rediscovery.cpp its short cuts.
namespace rdmakit {

class Discovery {
 public:
  Discovery(MadEngine& engine, SweepBuilder& builder, const OnAddressed& on_addressed, SweepMemory* memory)
      : engine_(engine),
        builder_(builder),
        gaps_(builder.sweep().gaps),
        on_addressed_(on_addressed),
        memory_(memory) {}

  RelayAgents run();

 private:
  using Agent = MadEngine::Agent;

  /// A node that SMPs can pass through: a switch, or this host.
  struct Relay {
    Agent* agent = nullptr;
    Guid port_guid = 0;
    std::optional<PortManagement> management;
    std::optional<Route> detour;  ///< Another way in, should the first one fail.
    unsigned unanswered_basics = 0;
    bool troubled = false;
  };

  template <class Value, class Handler>
  void ask(Agent& agent, NodeRef node, const Attribute<Value>& attribute, PortNumber port, Handler done);
  void start(const Reply<NodeInfo>& reply, Agent& agent);
  NodeRef add_node(const NodeInfo& info);
  void visit_switch(NodeRef node, Relay& relay);
  void visit_switch_ports(NodeRef node, Relay& relay);
  void visit_switch_port(PortRef port);
  void visit_end_port(PortRef port, Agent& agent);
  void announce(PortGroup group, const Agent& agent);
  void read_description(NodeRef node, Agent& agent);
  void take_port_info(PortRef port, Agent& agent, const PortInfo& info,
                      const std::optional<PortManagement>& management);
  Agent* agent_at_far_end(PortRef port);
  void cross_cable(PortRef port);
  void arrive(PortRef from, Agent& agent, const NodeInfo& info);
  void settle_conflict(PortRef from, PortRef claimed);
  void report_conflict(GapKind kind, PortRef from, NodeRef node);
  void take_detours();

  bool recall_name(NodeRef node);
  bool defer(PortRef port);
  void hear_of_errors(PortRef port);
  void confirm_adapter(PortRef port, PortRef before);
  void recall_link(PortRef port, PortRef before, const PortManagement& management);
  void settle_deferred();
  bool recall_cable(PortRef port, PortRef before);
  void verify_restarted_adapters();

  MadEngine& engine_;
  SweepBuilder& builder_;
  std::vector<Gap>& gaps_;
  const OnAddressed& on_addressed_;
  std::map<NodeRef, Relay> relays_;
  std::unordered_map<NodeId, PortNumber> port_counts_;
  /// Cables that could not be crossed. They become gaps unless they are crossed from the other side.
  std::map<PortRef, Gap> uncrossed_;

  SweepMemory* memory_;
  /// Switch ports that wait for their counters to say whether the remembered cable still holds.
  std::map<PortRef, PortRef> deferred_;
  std::set<NodeRef> approached_;  ///< Remembered switches to which a cable is really being crossed.
  /// Adapters that were taken from memory, with their remembered ports and their agents.
  std::vector<std::tuple<PortRef, PortRef, Agent*>> recalled_adapters_;
};

}  // namespace rdmakit
