#include "unit/support/simulated_clos.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/probe/flow_survey.hpp"
#include "analysis/probe/schedule.hpp"

namespace rdmakit::testing {

SimulatedClos::SimulatedClos(Shape shape, uint64_t seed)
    : random(seed), shape_(shape), hash_seed_(random()), noise_(wire_count()) {
  run.ranks = static_cast<uint32_t>(shape.hosts);
  for (uint32_t host = 0; host < shape.hosts; ++host) {
    for (size_t rail = 0; rail < shape.rails; ++rail)
      run.adapters.push_back({.rank = host,
                              .host = fmt::format("gpu{}", host),
                              .device = fmt::format("mlx5_{}", rail),
                              .network = "RoCE",
                              .has_many_paths = true,
                              .mtu = 4096,
                              .gbps = 400});
  }
}

size_t SimulatedClos::pods() const {
  const size_t hosts_per_pod = shape_.hosts_per_leaf * shape_.racks_per_pod;
  return (shape_.hosts + hosts_per_pod - 1) / hosts_per_pod;
}

SimulatedClos::Wire SimulatedClos::uplink(size_t rack, size_t rail, size_t spine) const {
  return host_wire(shape_.hosts, 0) + 2 * ((rack * shape_.rails + rail) * shape_.spines_per_pod + spine);
}

SimulatedClos::Wire SimulatedClos::core_link(size_t pod, size_t spine, size_t core) const {
  return uplink(pods() * shape_.racks_per_pod, 0, 0) +
         2 * ((pod * shape_.spines_per_pod + spine) * shape_.cores_per_spine + core);
}

void SimulatedClos::add_noise(double path_loss) {
  constexpr double wires_of_a_path = 6;
  for (double& loss : noise_) loss = std::exponential_distribution()(random) * path_loss / wires_of_a_path;
}

std::vector<SimulatedClos::Wire> SimulatedClos::path_of(size_t flow) const {
  struct End {
    size_t host, rail, rack, pod;
  };
  const auto end_of = [&](AdapterId id) {
    const size_t rack = id / shape_.rails / shape_.hosts_per_leaf;
    return End{id / shape_.rails, id % shape_.rails, rack, rack / shape_.racks_per_pod};
  };
  const End from = end_of(run.flows[flow].from);
  const End to = end_of(run.flows[flow].to);
  uint64_t hash = (flow + hash_seed_) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9 >> 24;
  // A subnet manager's routes depend on the destination alone.
  if (!run.adapters[0].has_many_paths) hash = to.host;
  const size_t spine = hash % shape_.spines_per_pod;
  const size_t core = hash / shape_.spines_per_pod % shape_.cores_per_spine;
  std::vector<Wire> path{host_wire(from.host, from.rail)};
  if (from.rack != to.rack || from.rail != to.rail) {
    path.push_back(uplink(from.rack, from.rail, spine));
    if (from.pod != to.pod)
      path.insert(path.end(), {core_link(from.pod, spine, core), core_link(to.pod, spine, core) + 1});
    path.push_back(uplink(to.rack, to.rail, spine) + 1);
  }
  path.push_back(host_wire(to.host, to.rail) + 1);
  return path;
}

/// Each cable has a /31.
std::string SimulatedClos::address_behind(Wire wire) const {
  const auto text = [](size_t first, size_t number) {
    return fmt::format("{}.{}.{}.{}", first, number >> 16, number >> 8 & 0xff, number & 0xff);
  };
  if (!routers_have_one_address) return text(10, wire);
  const bool leads_up = wire % 2 == 0;
  const size_t leaves_of_a_pod = shape_.racks_per_pod * shape_.rails;
  if (wire < uplink(0, 0, 0))
    return text(11, wire / 2 / shape_.rails / shape_.hosts_per_leaf * shape_.rails + wire / 2 % shape_.rails);
  if (wire < core_link(0, 0, 0)) {
    const size_t cable = (wire - uplink(0, 0, 0)) / 2;
    const size_t leaf = cable / shape_.spines_per_pod;
    return leads_up ? text(12, leaf / leaves_of_a_pod * shape_.spines_per_pod + cable % shape_.spines_per_pod)
                    : text(11, leaf);
  }
  const size_t cable = (wire - core_link(0, 0, 0)) / 2;
  return leads_up ? text(13, cable % (shape_.spines_per_pod * shape_.cores_per_spine))
                  : text(12, cable / shape_.cores_per_spine);
}

bool SimulatedClos::names(const Finding& finding, Wire wire) const {
  if (wire < uplink(0, 0, 0))
    return !finding.ends.empty() && finding.ends[0].text() == run.adapters[wire / 2].place().text();
  const auto is_the_cable = [&](const Places& ends) {
    return !ends.empty() && std::ranges::all_of(ends, [&](const Place& end) {
      return end.name() == address_behind(wire) || end.name() == address_behind(wire ^ 1);
    });
  };
  return is_the_cable(finding.ends) || std::ranges::any_of(finding.members, is_the_cable);
}

SimulatedClos::Harm SimulatedClos::harm_on(Wire wire) const {
  Harm harm = harms.contains(wire) ? harms.at(wire) : Harm();
  harm.loss = std::min(1.0, harm.loss + noise_[wire]);
  return harm;
}

void SimulatedClos::run_pass(const std::vector<size_t>& flows, double seconds,
                             std::optional<FlowTally> ProbeFlow::*pass) {
  std::vector<double> flows_of_sender(run.adapters.size());
  for (const size_t id : flows) ++flows_of_sender[run.flows[id].from];
  for (const size_t id : flows) {
    ProbeFlow& flow = run.flows[id];
    const std::vector<Wire> path = path_of(id);
    std::array<double, 2> arriving{1, 1};
    double delay = 0;
    for (const Wire wire : path) {
      const Harm harm = harm_on(wire);
      arriving = {arriving[small_probe] * (1 - harm.loss),
                  harm.drops_large ? 0 : arriving[large_probe] * (1 - harm.loss)};
      delay += harm.delay + 2e-6;
    }
    if (rails_are_apart && crosses_rails(flow)) arriving = {};
    const double rate = std::min<double>(ProbeLimits::probes_per_second / flows_of_sender[flow.from],
                                         ProbeLimits::probes_per_flow_and_second);
    FlowTally& tally = (flow.*pass).emplace();
    for (const ProbeSize size : {small_probe, large_probe}) {
      tally.sent[size] = static_cast<uint32_t>(rate * seconds / 2);
      tally.lost[size] = std::binomial_distribution<uint32_t>(tally.sent[size], 1 - arriving[size])(random);
    }
    // The hosts' clocks are minutes apart.
    const double offset = 100.0 * run.adapters[flow.to].rank - 100.0 * run.adapters[flow.from].rank;
    if (tally.all_lost() < tally.all_sent())
      tally.delay_ns =
          static_cast<int64_t>(1e9 * (delay + offset + std::uniform_real_distribution(0.0, 1e-4)(random)));
    if (can_trace) flow.routers = path.size() - 1;
  }
}

/// A router answers four packets in five, and each hop gets five.
void SimulatedClos::trace(size_t flow) {
  const std::vector<Wire> path = path_of(flow);
  double arriving = 1;
  for (size_t hop = 0; path.size() > 2 && hop + 1 < path.size(); ++hop) {
    arriving *= (1 - harm_on(path[hop]).loss);
    const bool has_answered = std::binomial_distribution(5, 0.8 * arriving)(random) > 0;
    run.flows[flow].hops.push_back(has_answered ? address_behind(path[hop]) : "");
  }
}

void SimulatedClos::probe() {
  assign_rails(run);
  plan_flows(run, random());
  std::vector<size_t> all(run.flows.size());
  std::iota(all.begin(), all.end(), 0);
  run_pass(all, ProbeLimits::first_pass.count(), &ProbeFlow::first);
  const FlowSurvey survey(run);
  run_pass(survey.flows_to_retest(), ProbeLimits::second_pass.count(), &ProbeFlow::again);
  for (const size_t flow : can_trace ? survey.flows_to_trace() : std::vector<size_t>()) trace(flow);
}

}  // namespace rdmakit::testing
