#include "analysis/fabric/remembered.hpp"

#include <set>

#include "model/fabric/event.hpp"
#include "model/fabric/folding.hpp"
#include "model/fabric/places.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

/// A state forgets a node that has long been gone.
PortRef restore_end(SweepBuilder& cabling, const Place& end, const KeptCable& cable) {
  const NodeRef node = cabling.add_node(end.guid().value_or(0));
  if (node->name.empty()) cabling.edit(node).name = end.name();
  if (node->type == NodeType::unknown)
    cabling.edit(node).type = end.is_switch() ? NodeType::switch_ : NodeType::ca;
  const PortRef port = cabling.add_port(node, port_number_of(end));
  cabling.edit(port).state = PortState::active;
  if (cable.width && cable.speed)
    cabling.edit(port).rate = LinkRate{static_cast<uint8_t>(*cable.width), *cable.speed};
  return port;
}

}  // namespace

std::optional<Sweep> remembered_cabling(const Sweep& baseline, const Faults& faults) {
  std::optional<SweepBuilder> cabling;
  // Where two disagree, the older fault has the last word.
  for (size_t left = faults.size(); left > 0; --left) {
    for (const FaultPart& part : faults[left - 1].parts) {
      for (const KeptCable& cable : part.cables) {
        if (!cabling) {
          cabling.emplace(folded(Sweep{.topology = baseline.topology,
                                       .samples = std::vector<PortSample>(baseline.samples.size()),
                                       .selected = baseline.selected,
                                       .whole = baseline.whole}));
        }
        const PortRef near = restore_end(*cabling, cable.near, cable);
        cabling->connect(near, restore_end(*cabling, cable.far, cable));
      }
    }
  }
  return cabling ? std::optional(std::move(*cabling).finish()) : std::nullopt;
}

std::vector<KeptCable> cables_at(const FaultPart& part, const Sweep& cabling) {
  const FabricPlaces places;
  std::vector<KeptCable> cables;
  std::set<PortRef> seen;
  const auto add = [&](const Places& ends) {
    for (const Place& end : ends) {
      const PortRef port = cabling.port_of(end);
      if (!port || !port.peer() || !seen.insert(std::min(port, port.peer())).second) continue;
      KeptCable& cable = cables.emplace_back(KeptCable{places.place(port), places.place(port.peer())});
      if (!port->rate) continue;
      cable.width = port->rate->width;
      cable.speed = port->rate->speed;
    }
  };
  add(part.ends);
  for (const Places& member : part.members) add(member);
  return cables;
}

}  // namespace rdmakit
