#include "analysis/probe/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/consensus.hpp"
#include "model/place.hpp"

namespace rdmakit {
namespace {

constexpr size_t near_ranks = 2;

/// splitmix64.
uint64_t next_random(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::string port_name_of(const ProbedAdapter& adapter) {
  return short_port_name(adapter.device, adapter.port);
}

/// How far along the rail each adapter's peers are. Next ranks usually share a leaf, which tells a host's
/// cable from its leaf's uplinks. Each distance counts both ways, so every adapter hears from its own peers.
std::set<size_t> peer_distances(size_t count, size_t wanted, uint64_t& random) {
  std::set<size_t> distances;
  for (size_t tries = 1; distances.size() < std::min(wanted, count - 1); ++tries) {
    const size_t distance =
        tries <= near_ranks || count <= wanted ? tries : 1 + next_random(random) % (count - 1);
    distances.insert({distance, count - distance});
  }
  return distances;
}

int8_t near_side_of(size_t distance, size_t count) {
  if (std::min(distance, count - distance) > near_ranks) return 0;
  return distance <= count - distance ? 1 : -1;
}

void plan_rail(ProbeRun& run, const std::vector<AdapterId>& members, uint64_t& random) {
  if (members.size() < 2) return;
  // Without many paths to a peer, only other peers lead over other links.
  const bool has_many_paths = run.adapters[members[0]].has_many_paths;
  const std::set<size_t> distances =
      peer_distances(members.size(), ProbeLimits::flows / (has_many_paths ? 2 : 1), random);
  const size_t variants = has_many_paths ? std::max<size_t>(1, ProbeLimits::flows / distances.size()) : 1;
  for (size_t own = 0; own < members.size(); ++own) {
    for (const size_t distance : distances) {
      const AdapterId peer = members[(own + distance) % members.size()];
      run.flows.push_back({members[own], peer, near_side_of(distance, members.size())});
      run.flows.insert(run.flows.end(), variants - 1, {members[own], peer});
    }
  }
}

/// Subnets may share a prefix and a manager's LID. A probe sent by LID into the wrong one would reach a
/// stranger.
bool are_separate_subnets(const ProbeRun& run, const std::vector<AdapterId>& a,
                          const std::vector<AdapterId>& b) {
  std::set<uint16_t> lids;
  for (const AdapterId id : a) lids.insert(run.adapters[id].lid);
  const ProbedAdapter& other = run.adapters[b[0]];
  return other.lid != 0 && !lids.contains(0) &&
         (other.network != run.adapters[a[0]].network ||
          std::ranges::any_of(b, [&](AdapterId id) { return lids.contains(run.adapters[id].lid); }));
}

void plan_across_rails(ProbeRun& run, const std::vector<std::vector<AdapterId>>& groups) {
  for (const std::vector<AdapterId>& own : groups) {
    const ProbedAdapter& first = run.adapters[own[0]];
    std::vector<const std::vector<AdapterId>*> others;
    for (const std::vector<AdapterId>& other : groups) {
      const ProbedAdapter& far = run.adapters[other[0]];
      if (far.rail == first.rail) continue;
      if (are_separate_subnets(run, own, other)) {
        if (first.rail < far.rail) run.separate_rails.emplace_back(first.rail, far.rail);
      } else if (far.network == first.network) {
        others.push_back(&other);
      }
    }
    const size_t each = std::min(others.size(), ProbeLimits::flows_across_rails);
    for (size_t index = 0; index < own.size(); ++index) {
      for (size_t turn = 0; turn < each; ++turn) {
        const std::vector<AdapterId>& other = *others[(index * each + turn) % others.size()];
        // A rail that is much smaller must not get the probes of all.
        if (index < other.size()) run.flows.push_back({own[index], other[(index + 1) % other.size()]});
      }
    }
  }
}

}  // namespace

void assign_rails(ProbeRun& run) {
  Consensus<std::string> names;
  for (const ProbedAdapter& adapter : run.adapters) names.add(port_name_of(adapter));
  // Where no two hosts name an adapter alike, its place on its host is all that there is to go by.
  const bool go_by_name = names.agreeing() > 1 || run.ranks == 1;
  std::map<std::string, size_t> rails;
  size_t place = 0;
  for (size_t id = 0; id < run.adapters.size(); ++id) {
    ProbedAdapter& adapter = run.adapters[id];
    place = id > 0 && run.adapters[id - 1].rank == adapter.rank ? place + 1 : 0;
    const std::string name = go_by_name ? port_name_of(adapter) : fmt::format("rail {}", place);
    const auto [rail, is_new] = rails.try_emplace(name, run.rails.size());
    if (is_new) run.rails.push_back(name);
    adapter.rail = rail->second;
  }
  std::vector<Consensus<std::string_view>> networks(run.rails.size());
  for (const ProbedAdapter& adapter : run.adapters) {
    if (adapter.obstacle.empty()) networks[adapter.rail].add(adapter.network);
  }
  for (ProbedAdapter& adapter : run.adapters) {
    const auto& rail = networks[adapter.rail];
    if (adapter.obstacle.empty() && are_outnumbered(rail.count_of(adapter.network), rail.agreeing()))
      adapter.obstacle =
          fmt::format("it is on {}, and the others of its rail are on {}", adapter.network, rail.usual());
  }
}

std::vector<std::vector<AdapterId>> rail_members(const ProbeRun& run) {
  std::map<std::pair<size_t, std::string_view>, std::vector<AdapterId>> by_rail;
  for (AdapterId id = 0; id < run.adapters.size(); ++id) {
    const ProbedAdapter& adapter = run.adapters[id];
    if (adapter.obstacle.empty()) by_rail[{adapter.rail, adapter.network}].push_back(id);
  }
  std::vector<std::vector<AdapterId>> groups;
  groups.reserve(by_rail.size());
  for (auto& [rail, members] : by_rail) groups.push_back(std::move(members));
  return groups;
}

void plan_flows(ProbeRun& run, uint64_t seed) {
  const auto groups = rail_members(run);
  for (const std::vector<AdapterId>& members : groups) plan_rail(run, members, seed);
  plan_across_rails(run, groups);
}

}  // namespace rdmakit
