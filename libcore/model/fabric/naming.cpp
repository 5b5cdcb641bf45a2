#include "model/fabric/naming.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/place.hpp"

namespace rdmakit {
namespace {

/// A file has not given its GUID.
std::string stand_in_text(NodeRef node) {
  const auto lid = node.port_count() > 0 ? node.ports()[0]->lid : std::nullopt;
  std::string name = node->name.empty() ? "a node without a name" : node->name;
  if (!lid || !(node->name_is_shared || has_factory_name(*node))) return name;
  return fmt::format("{} (LID {})", node->is_switch() && has_factory_name(*node) ? "switch" : name, *lid);
}

std::string place_of_gap(const Sweep& sweep, const Gap& gap) {
  if (const PortRef port = sweep.port_of(gap)) return port_text(port);
  std::string place = sweep.node_of(gap) ? node_text(sweep.node_of(gap)) : gap.name;
  if (place.empty()) place = gap.guid ? guid_text(*gap.guid) : "route " + gap.route;
  return gap.port ? fmt::format("{} port {}", place, *gap.port) : place;
}

}  // namespace

bool is_nameless_switch(NodeRef node) {
  return node->is_switch() && has_factory_name(*node);
}

std::string node_text(NodeRef node) {
  if (is_stand_in(node->guid)) return stand_in_text(node);
  if (is_nameless_switch(node)) return "switch " + guid_text(node->guid);
  if (node->name.empty()) return guid_text(node->guid);
  return node->name_is_shared ? fmt::format("{} ({})", node->name, guid_text(node->guid)) : node->name;
}

std::string port_text(PortRef port) {
  return Place({.title = node_text(port.node())}, port->number, port->label).text();
}

std::string gap_sentence(const Sweep& sweep, const Gap& gap) {
  const std::string place = place_of_gap(sweep, gap);
  switch (gap.kind) {
    case GapKind::silent_neighbor:
      return fmt::format("cannot reach the node {} {}: {}", gap.guid ? "beyond" : "at", place, gap.reason);
    case GapKind::node_query:
    case GapKind::counter_query:
    case GapKind::table_query:
    case GapKind::vendor_query:
      return fmt::format("{} failed on {}: {}", gap.attribute, place, gap.reason);
    case GapKind::not_configured:
      return fmt::format("cannot read the counters of {}: no subnet manager has activated it", place);
    case GapKind::duplicate_guid:
      return fmt::format("the node beyond {} was not read: another node has its GUID, {}", place, gap.reason);
    case GapKind::duplicate_lid:
      return fmt::format("{} shares LID {} with another port", place, gap.lid.value_or(0));
    case GapKind::stale_lid:
      return fmt::format("cannot read the counters of {}: {}", place, gap.reason);
    case GapKind::changed:
      return fmt::format("the cable of {} moved during the sweep; run again", place);
    case GapKind::link_lost:
      return fmt::format("the link of {} went down during the sweep", place);
    case GapKind::too_far:
      return fmt::format("cannot reach the node beyond {}: directed routes end after 63 hops", place);
    case GapKind::not_found:
      return fmt::format("{} is not {}", gap.name,
                         sweep.whole ? "on the fabric" : "in the part of the fabric that was read or saved");
    case GapKind::deadline:
      return fmt::format("the deadline passed with {}", gap.reason);
    case GapKind::traffic_dropped:
      return "the counters of traffic and waiting were dropped from this sweep, to stay under --history-size";
    case GapKind::subnet_unread:
      return fmt::format("the subnet {} was not read: {}", gap.name, gap.reason);
    case GapKind::other:
      break;
  }
  return gap.reason;
}

std::string manager_text(const SubnetManager& manager) {
  std::vector<std::string> details;
  if (manager.lid) details.push_back(fmt::format("LID {}", *manager.lid));
  if (manager.priority) details.push_back(fmt::format("priority {}", *manager.priority));
  const std::string name = manager.name.empty() ? guid_text(manager.guid) : manager.name;
  return details.empty() ? name : fmt::format("{} ({})", name, join(details, ", "));
}

std::string rail_name(PortRef port) {
  return short_port_name(NodeName(port.node()->name).device, port->number);
}

}  // namespace rdmakit
