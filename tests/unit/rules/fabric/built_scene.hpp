#pragma once

#include "model/fabric/sweep_builder.hpp"
#include "rules/fabric/check.hpp"
#include "rules/fabric/families.hpp"
#include "unit/rules/rule_case.hpp"

namespace rdmakit::testing {

/// A fabric of any shape, built cable by cable, for the rules that a fat tree cannot show.
class BuiltScene {
 public:
  SweepBuilder builder;

  NodeRef add(NodeType type, std::string name) {
    const NodeRef node = builder.add_node(0x100 * (builder.topology().node_count() + 1));
    builder.edit(node).type = type;
    builder.edit(node).name = std::move(name);
    return node;
  }

  void cable(NodeRef a, PortNumber a_port, NodeRef b, PortNumber b_port, LinkRate rate) {
    const std::array ends{builder.add_port(a, a_port), builder.add_port(b, b_port)};
    for (const PortRef end : ends) {
      builder.edit(end).state = PortState::active;
      builder.edit(end).rate = rate;
      builder.edit(end).lid = static_cast<Lid>(end.node()->guid >> 8);
    }
    builder.connect(ends[0], ends[1]);
  }

  const Findings& check() {
    finished_ = std::move(builder).finish();
    verdict_ = check_fabric({.sweep = finished_, .all_routes = true});
    return verdict_.findings;
  }

 private:
  Sweep finished_;
  FabricVerdict verdict_;
};

}  // namespace rdmakit::testing
