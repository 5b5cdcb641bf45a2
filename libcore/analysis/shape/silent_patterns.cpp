#include "analysis/shape/silent_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// What a port probably leads to.
enum class Use { unknown, host, switch_ };

Use use_of(PortRef port) {
  const PortRef peer = port ? port.peer() : PortRef();
  if (!peer || is_built_in(*peer.node())) return Use::unknown;
  return peer.node()->is_switch() ? Use::switch_ : Use::host;
}

/// Sites cable their switches alike, and keep hosts and uplinks in blocks of ports.
class PortUses {
 public:
  explicit PortUses(const Topology& topology) {
    for (const NodeRef node : topology.nodes()) {
      const auto ports = node.ports();
      if (std::none_of(ports.begin(), ports.end(), [](PortRef port) { return use_of(port) == Use::host; }))
        continue;
      leaves_.insert(node);
      for (const PortRef port : ports) {
        if (use_of(port) != Use::unknown) on_leaves_[port->number].insert(use_of(port));
      }
    }
  }

  Use guess(PortRef silent) const {
    const auto same_number = on_leaves_.find(silent->number);
    const bool all_alike = same_number != on_leaves_.end() && same_number->second.size() == 1;
    // A switch with no host that answers is a spine, unless all of its hosts are silent.
    if (!leaves_.contains(silent.node())) return Use::switch_;
    if (all_alike) return *same_number->second.begin();
    Use below = Use::unknown;
    for (const PortRef port : silent.node().ports()) {
      if (use_of(port) == Use::unknown) continue;
      if (port->number > silent->number)
        return below == Use::unknown || below == use_of(port) ? use_of(port) : Use::unknown;
      below = use_of(port);
    }
    return below;
  }

 private:
  std::set<NodeRef> leaves_;
  std::map<PortNumber, std::set<Use>> on_leaves_;
};

/// Silent ports that no finding has claimed yet, by their switch.
using SilentPorts = std::map<NodeRef, std::vector<PortRef>>;

/// A node that is cabled like a known one lands on the same switches. `model` is the known one's far ends.
/// Returns a silent port beside each of them, or nothing if one has none that `fits`.
template <class Fits>
std::vector<PortRef> ports_beside(const std::vector<PortRef>& model, const SilentPorts& silent,
                                  const Fits& fits) {
  std::vector<PortRef> found;
  std::set<NodeRef> switches;
  for (const PortRef known : model) {
    const auto candidates = silent.find(known.node());
    if (candidates == silent.end()) return {};
    const auto distance = [&](PortRef port) { return std::abs(port->number - known->number); };
    PortRef nearest;
    for (const PortRef port : candidates->second) {
      const bool is_free = std::count(found.begin(), found.end(), port) == 0 && fits(port, known, found);
      if (is_free && (!nearest || distance(port) < distance(nearest))) nearest = port;
    }
    if (!nearest) return {};
    found.push_back(nearest);
    switches.insert(nearest.node());
  }
  return switches.size() >= 2 ? found : std::vector<PortRef>();
}

std::vector<PortRef> far_switch_ports(const std::vector<PortRef>& ports) {
  std::vector<PortRef> far_ends;
  for (const PortRef port : ports) {
    if (use_of(port) == Use::switch_) far_ends.push_back(port.peer());
  }
  return far_ends;
}

SilentPattern claim(SilentPattern::Like like, std::vector<PortRef> ports, SilentPorts& silent) {
  sort_as_listed(ports);
  for (const PortRef port : ports) std::erase(silent[port.node()], port);
  return {like, std::move(ports)};
}

std::vector<SilentPattern> claim_by_pattern(const Facts& facts, SilentPorts& silent) {
  using enum SilentPattern::Like;
  std::vector<SilentPattern> patterns;
  const PortUses uses(*facts.sweep.topology);
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    const auto model = node->is_switch() ? far_switch_ports(node.ports()) : std::vector<PortRef>();
    const auto fits = [&](PortRef port, PortRef, const auto&) { return uses.guess(port) != Use::host; };
    for (std::vector<PortRef> ports; !(ports = ports_beside(model, silent, fits)).empty();) {
      const bool is_sure =
          std::ranges::any_of(ports, [&](PortRef port) { return uses.guess(port) == Use::switch_; });
      patterns.push_back(claim(is_sure ? a_switch : either, ports, silent));
    }
  }
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    const auto model = node->is_switch() ? std::vector<PortRef>() : far_switch_ports(facts.rails_of(node));
    // The rails of a host are the same number of ports away from another host's. Unrelated hosts' are not.
    const auto fits = [&](PortRef port, PortRef known, const std::vector<PortRef>& found) {
      return uses.guess(port) != Use::switch_ &&
             (found.empty() || port->number - known->number == found[0]->number - model[0]->number);
    };
    for (std::vector<PortRef> ports; !(ports = ports_beside(model, silent, fits)).empty();)
      patterns.push_back(claim(a_host, ports, silent));
  }
  return patterns;
}

}  // namespace

std::vector<SilentPattern> take_silent_patterns(const Facts& facts, std::vector<PortRef>& silent) {
  SilentPorts by_switch;
  for (const PortRef port : std::exchange(silent, {})) by_switch[port.node()].push_back(port);
  auto patterns = by_switch.size() >= 2 ? claim_by_pattern(facts, by_switch) : std::vector<SilentPattern>();
  for (const auto& [node, ports] : by_switch) silent.insert(silent.end(), ports.begin(), ports.end());
  sort_as_listed(silent);
  return patterns;
}

}  // namespace rdmakit
