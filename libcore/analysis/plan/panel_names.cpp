#include "analysis/plan/panel_names.hpp"

#include "analysis/plan/planned_cabling.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {

std::string PanelNames::box(NodeRef node) const {
  const NodeRef planned =
      evidence_->expected != nullptr ? evidence_->expected->topology->find_node(node->guid) : NodeRef();
  if (planned && has_factory_name(*node)) node = planned;
  return node->is_switch() && !is_nameless_switch(node) && !node->name_is_shared ? short_name_of(*node)
                                                                                 : node_text(node);
}

std::string PanelNames::port(PortRef port, PortRef beside) const {
  if (!port.node()->is_switch() && port->number == 1 && port.node().port_count() == 1)
    return box(port.node());
  return beside && box(beside.node()) == box(port.node()) ? panel_name(port)
                                                          : box(port.node()) + " " + panel_name(port);
}

bool PanelNames::is_on_fabric(PortRef port) const {
  return evidence_->sweep.topology->find_port(port.node()->guid, port->number) == port;
}

std::string PanelNames::source_of(PortRef port) const {
  const PortRef planned = evidence_->plan != nullptr
                              ? evidence_->plan->cabling.topology->find_port(port.node()->guid, port->number)
                              : PortRef();
  return planned ? fmt::format("line {} of the plan", evidence_->plan->lines.at(planned.id()))
                 : "the expected cabling";
}

}  // namespace rdmakit
