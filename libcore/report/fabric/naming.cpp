#include "report/fabric/naming.hpp"

#include <set>

#include "analysis/fabric/planned_cabling.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

std::string port_suffix(const Port& port) {
  return fmt::format(" port {}{}", port.number, port.label.empty() ? "" : " (" + port.label + ")");
}

/// "gpu[1-32] mlx5_0". Where each switch serves one rail, the device tells the switches apart.
std::string hosts_on(NodeRef node) {
  std::vector<std::string> hosts;
  std::set<std::string> devices;
  for (const PortRef port : node.ports()) {
    const auto host = port.peer() ? host_of(*port.peer().node()) : std::nullopt;
    if (!host) continue;
    hosts.push_back(*host);
    const auto words = split(port.peer().node()->name, ' ');
    devices.emplace(words.size() == 2 ? words[1] : "");
  }
  const bool one_device = devices.size() == 1 && !devices.begin()->empty();
  return short_hostlist(std::move(hosts)) + (one_device ? " " + *devices.begin() : "");
}

}  // namespace

bool is_nameless_switch(NodeRef node) {
  return node->is_switch() && has_factory_name(*node);
}

std::string node_text(NodeRef node) {
  if (is_nameless_switch(node)) return "switch " + guid_text(node->guid);
  if (node->name.empty()) return guid_text(node->guid);
  return node->name_is_shared ? fmt::format("{} ({})", node->name, guid_text(node->guid)) : node->name;
}

std::string short_node_text(NodeRef node, NodeRef other) {
  return is_nameless_switch(node) && !other->is_switch() ? "the switch" : node_text(node);
}

std::string port_text(PortRef port) {
  return node_text(port.node()) + port_suffix(*port);
}

std::string end_text(const FabricEnd& end) {
  return end.port ? port_text(end.port) : end.node ? node_text(end.node) : end.gap->name;
}

WordedEnd EndWording::operator()(const FabricEnd& end) const {
  WordedEnd worded{end_text(end)};
  if (end.node && end.node->is_switch() && (end.node->name_is_shared || is_nameless_switch(end.node))) {
    const auto [known, is_new] = switches_.try_emplace(end.node);
    if (is_new) known->second = hosts_on(end.node);
    if (!known->second.empty())
      worded.text = fmt::format("{} (with {}){}", node_text(end.node), known->second,
                                end.port ? port_suffix(*end.port) : "");
  }
  if (end.port) {
    for (const Field<PortRef>& field : end_fields())
      worded.fields.emplace_back(field.spec.name, field.value(end.port));
    return worded;
  }
  const auto [guid, port, name] = end.identity();
  const std::string known_name = end.node ? end.node->name : std::string(name);
  worded.fields = {{"guid", guid_text(guid)}, {"name", known_name}, {"port", port}, {"label", Value()}};
  return worded;
}

std::string PanelNames::box(NodeRef node) const {
  const NodeRef planned =
      check_.expected != nullptr ? check_.expected->topology->find_node(node->guid) : NodeRef();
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
  return check_.sweep.topology->find_port(port.node()->guid, port->number) == port;
}

std::string PanelNames::source_of(PortRef port) const {
  const PortRef planned = check_.plan != nullptr
                              ? check_.plan->cabling.topology->find_port(port.node()->guid, port->number)
                              : PortRef();
  return planned ? fmt::format("line {} of the plan", check_.plan->lines.at(planned.id()))
                 : "the expected cabling";
}

std::string some_of(std::vector<std::string> texts, size_t most) {
  if (texts.size() <= most) return join(texts, ", ");
  const size_t more = texts.size() - most;
  texts.resize(most);
  return fmt::format("{} and {} more", join(texts, ", "), with_commas(more));
}

std::string some_ends(const FabricEnds& ends, size_t most) {
  std::vector<std::string> texts;
  for (const FabricEnd& end : ends) texts.push_back(end_text(end));
  return some_of(std::move(texts), most);
}

std::string short_hostlist(std::vector<std::string> hosts) {
  constexpr size_t longest = 36;
  std::sort(hosts.begin(), hosts.end(), natural_less);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  const size_t all = hosts.size();
  while (hosts.size() > 1 && fold_hostlist(hosts).size() > longest) hosts.resize(hosts.size() * 2 / 3);
  return fold_hostlist(hosts) +
         (hosts.size() < all ? fmt::format(" and {} more", with_commas(all - hosts.size())) : "");
}

}  // namespace rdmakit
