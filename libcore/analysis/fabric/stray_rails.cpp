#include <set>

#include "analysis/fabric/facts.hpp"
#include "analysis/fabric/planned_cabling.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// "mlx5_0", or "mlx4_0/2" for an adapter's second port.
std::string rail_name(PortRef port) {
  const auto words = split(port.node()->name, ' ');
  const std::string device(words.size() > 1 ? words[1] : "");
  return port->number > 1 ? fmt::format("{}/{}", device, port->number) : device;
}

struct Rail {
  PortRef port;
  NodeRef leaf;
  std::string name;
};
using HostRails = std::vector<Rail>;

/// Sites and operating systems name their adapters differently, even on one fabric, so the usual names are
/// learnt for each leaf.
struct LeafCustom {
  std::map<std::string, size_t> adapters;  ///< By name.
  size_t most = 0;
  std::map<NodeRef, size_t> shared_hosts;  ///< With each other leaf.

  size_t count_of(const std::string& name) const { return adapters.contains(name) ? adapters.at(name) : 0; }
  bool is_usual(const std::string& name) const { return 2 * count_of(name) > most; }
  bool is_rare(const std::string& name) const { return 3 * count_of(name) <= most; }
  /// Whether two in three of its adapters have a usual name, and there are fewer such names than `rails`.
  bool is_orderly(size_t rails) const {
    size_t all = 0;
    size_t usual = 0;
    size_t usual_names = 0;
    for (const auto& [name, count] : adapters) {
      all += count;
      if (is_usual(name)) std::tie(usual, usual_names) = std::pair(usual + count, usual_names + 1);
    }
    return 3 * usual >= 2 * all && usual_names < rails;
  }
};

class RailJudge {
 public:
  explicit RailJudge(const Facts& facts);
  FabricFindings run() const;

 private:
  NodeRef own_leaf_of(const Rail& rail) const;
  std::optional<FabricFinding> judge_order(const HostRails& host) const;
  std::optional<FabricFinding> judge_leaves(const HostRails& host) const;

  const Facts& facts_;
  std::vector<HostRails> hosts_;
  std::map<NodeRef, LeafCustom> leaves_;
};

RailJudge::RailJudge(const Facts& facts) : facts_(facts) {
  for (const auto& [name, ports] : facts.rails_by_host()) {
    if (ports.size() < 2) continue;
    HostRails& host = hosts_.emplace_back();
    for (const PortRef port : ports) host.push_back({port, port.peer().node(), rail_name(port)});
    std::ranges::sort(host, natural_less, &Rail::name);
    std::set<NodeRef> leaves;
    for (const Rail& rail : host) {
      LeafCustom& custom = leaves_[rail.leaf];
      custom.most = std::max(custom.most, ++custom.adapters[rail.name]);
      leaves.insert(rail.leaf);
    }
    // No host has so many, and the pairs of them would be many more.
    constexpr size_t most_rails = 64;
    for (const NodeRef leaf : leaves.size() <= most_rails ? leaves : std::set<NodeRef>()) {
      for (const NodeRef other : leaves) leaves_[leaf].shared_hosts[other] += other != leaf ? 1U : 0U;
    }
  }
}

/// The leaf that the neighbours of a stray adapter have their adapter of its name on.
NodeRef RailJudge::own_leaf_of(const Rail& rail) const {
  const LeafCustom& here = leaves_.at(rail.leaf);
  std::pair<size_t, NodeRef> best;
  for (const auto& [other, hosts] : here.shared_hosts) {
    if (2 * hosts > here.most && leaves_.at(other).is_usual(rail.name)) best = std::max(best, {hosts, other});
  }
  return best.second;
}

FabricFinding rail_finding(const std::vector<const Rail*>& strays, Severity severity) {
  FabricFinding finding(FabricRule::rail, severity, ends_of(link_of(strays[0]->port)));
  for (const Rail* rail : strays.size() > 1 ? strays : std::vector<const Rail*>())
    finding.members.push_back(ends_of(link_of(rail->port)));
  return finding;
}

std::optional<FabricFinding> RailJudge::judge_order(const HostRails& host) const {
  std::vector<const Rail*> strays;
  std::multiset<NodeRef> taken;
  std::multiset<NodeRef> due;
  for (const Rail& rail : host) {
    if (!leaves_.at(rail.leaf).is_rare(rail.name)) continue;
    // A name that no rail has shows that this host counts its adapters in another way.
    if (!own_leaf_of(rail)) return std::nullopt;
    strays.push_back(&rail);
    taken.insert(rail.leaf);
    due.insert(own_leaf_of(rail));
  }
  const auto is_on_orderly_leaf = [&](const Rail& rail) {
    return leaves_.at(rail.leaf).is_orderly(host.size());
  };
  if (strays.empty() || !std::ranges::all_of(host, is_on_orderly_leaf)) return std::nullopt;
  const auto is_clear = [&](const Rail* rail) {
    return leaves_.at(rail->leaf).most >= 4 * leaves_.at(rail->leaf).count_of(rail->name);
  };
  // The host has the adapter that belongs there too, so numbering does not explain it. One that has fewer
  // adapters than its neighbours may be a server that was never meant to follow the rails.
  const auto is_doubled = [&](const Rail* rail) {
    const LeafCustom& here = leaves_.at(rail->leaf);
    const auto rails = 1 + std::ranges::count_if(here.shared_hosts, [&](const auto& each) {
                         return 2 * each.second > here.most;
                       });
    return std::ssize(host) >= rails && std::ranges::any_of(host, [&](const Rail& other) {
             return other.leaf == rail->leaf && here.is_usual(other.name);
           });
  };
  const bool have_traded = taken == due;
  const bool is_unmistakable =
      std::ranges::all_of(strays, is_clear) && (have_traded || std::ranges::all_of(strays, is_doubled));
  FabricFinding finding = rail_finding(strays, is_unmistakable ? Severity::warning : Severity::info);
  for (const Rail* rail : strays) {
    const NodeRef leaf = own_leaf_of(*rail);
    finding.related.insert(finding.related.end(), {rail->port, leaf});
    finding.measure(rail->port, "hosts_that_agree", leaves_.at(leaf).count_of(rail->name));
  }
  if (have_traded && strays.size() == 2)
    finding.moves = {{strays[0]->port, strays[1]->port}, {strays[1]->port, strays[0]->port}};
  return finding;
}

/// An adapter on a leaf of its rail that serves other hosts than the leaves of its siblings do.
std::optional<FabricFinding> RailJudge::judge_leaves(const HostRails& host) const {
  constexpr size_t fewest_hosts = 4;
  const auto is_apart = [&](const Rail& rail) {
    const LeafCustom& here = leaves_.at(rail.leaf);
    return here.most >= fewest_hosts && std::ranges::all_of(host, [&](const Rail& other) {
             return &other == &rail || (other.leaf != rail.leaf && here.shared_hosts.contains(other.leaf) &&
                                        here.shared_hosts.at(other.leaf) == 1);
           });
  };
  if (host.size() < 3 || std::ranges::count_if(host, is_apart) != 1) return std::nullopt;
  const Rail& stray = *std::ranges::find_if(host, is_apart);
  const NodeRef leaf = own_leaf_of({stray.port, host[&stray == host.data() ? 1 : 0].leaf, stray.name});
  if (!leaf) return std::nullopt;
  FabricFinding finding = rail_finding({&stray}, Severity::info);
  finding.sign = Sign::other_leaf;
  finding.related = {stray.port, leaf};
  finding.measure(stray.port, "hosts_that_agree", leaves_.at(leaf).count_of(stray.name));
  return finding;
}

FabricFindings RailJudge::run() const {
  FabricFindings findings;
  for (const HostRails& host : hosts_) {
    auto finding = judge_order(host);
    if (!finding) finding = judge_leaves(host);
    if (!finding) continue;
    bool is_selected = false;
    bool is_told_otherwise = false;
    for (size_t i = 0; i < finding->related.size(); i += 2) {
      const PortRef port = finding->related[i].port;
      const PortRef planned = facts_.planned(port);
      is_selected = is_selected || facts_.sweep.selected.contains_any({port, port.peer()});
      if (!planned) continue;
      const PlannedCabling* plan = facts_.check.plan;
      const bool is_meant = facts_.check.expected != nullptr &&
                            (plan == nullptr || !plan->any_adapter.contains(planned.node().id()));
      // A cable that has just moved has a finding of its own.
      is_told_otherwise = is_told_otherwise || is_meant || planned.peer() != facts_.planned(port.peer());
    }
    if (is_selected && !is_told_otherwise) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace

FabricFindings find_stray_rails(const Facts& facts) {
  return RailJudge(facts).run();
}

}  // namespace rdmakit
