#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "analysis/probe/flow_survey.hpp"
#include "analysis/probe/schedule.hpp"
#include "rdmaprobe/leader/passes.hpp"
#include "rdmaprobe/rank/tracer.hpp"

namespace rdmakit::probe {
namespace {

using Orders = std::vector<std::vector<FlowOrder>>;

/// By rank.
Orders orders_for(const ProbeRun& run, const Roster& roster, const std::vector<size_t>& flows) {
  Orders orders(run.ranks);
  for (const size_t id : flows) {
    const ProbeFlow& flow = run.flows[id];
    const Roster::Entry& from = roster.entries[flow.from];
    orders[from.rank].push_back({static_cast<uint32_t>(id), from.local, roster.entries[flow.to].address,
                                 flow.routers.value_or(0), flow.was_held_back});
  }
  return orders;
}

/// A packet starts with a hop limit of 64, 128 or 255.
std::optional<uint8_t> routers_passed(uint8_t hop_limit) {
  constexpr int most_routers = 16;
  for (const int start : {64, 128, 255}) {
    if (hop_limit <= start && start - hop_limit <= most_routers) return start - hop_limit;
  }
  return std::nullopt;
}

struct Pass {
  std::string_view activity;
  Seconds length;
  uint32_t fewest_probes;
  std::optional<FlowTally> ProbeFlow::*tally;
};

void run_pass(Crew& crew, const Roster& roster, const Pass& pass, const std::vector<size_t>& flows,
              ProbeRun& run) {
  constexpr Seconds time_to_prepare{10};
  constexpr Seconds time_for_the_busy{8};
  constexpr Seconds time_to_collect{5};
  const auto in_ms = [](Seconds time) { return static_cast<uint32_t>(1000 * time.count()); };
  const Orders orders = orders_for(run, roster, flows);
  const uint64_t token = random_number();
  crew.ask<Done>("Finding the peers", time_to_prepare, [&](uint32_t rank) {
    return Prepare{token, orders[rank]};
  });
  const auto sent = crew.ask<Sent>(pass.activity, pass.length + time_for_the_busy, [&](uint32_t) {
    return Send{in_ms(pass.length), pass.fewest_probes, in_ms(time_for_the_busy)};
  });
  const auto heard =
      crew.ask<Heard>("Waiting for late probes", time_to_collect, [](uint32_t) { return Collect(); });

  std::vector<const HeardOnAdapter*> accounts(run.adapters.size());
  std::unordered_map<uint32_t, const Arrivals*> arrivals;
  for (AdapterId id = 0; id < accounts.size(); ++id) {
    const auto& own = heard[roster.entries[id].rank];
    if (!own || roster.entries[id].local >= own->adapters.size()) continue;
    accounts[id] = &own->adapters[roster.entries[id].local];
    for (const Arrivals& each : accounts[id]->flows) {
      if (each.id < run.flows.size() && run.flows[each.id].to == id) arrivals[each.id] = &each;
    }
  }
  for (uint32_t rank = 0; rank < run.ranks; ++rank) {
    const auto& own = sent[rank];
    for (size_t index = 0; own && index < std::min(own->flows.size(), orders[rank].size()); ++index) {
      ProbeFlow& flow = run.flows[orders[rank][index].id];
      if (accounts[flow.to] == nullptr) continue;
      const Arrivals* arrived = arrivals[orders[rank][index].id];
      flow.*pass.tally = tally_of(own->flows[index].counts, arrived, accounts[flow.to]->has_overflowed);
      flow.was_held_back = own->flows[index].was_held_back;
      if (arrived != nullptr) flow.routers = routers_passed(arrived->hop_limit);
    }
  }
}

/// A flow of which nothing has arrived is as long as the others between its adapters.
void complete_router_counts(ProbeRun& run) {
  std::map<std::pair<AdapterId, AdapterId>, std::optional<uint8_t>> wanted;
  for (const ProbeFlow& flow : run.flows) {
    if (!flow.routers && flow.again) wanted[std::minmax(flow.from, flow.to)];
  }
  for (const ProbeFlow& flow : run.flows) {
    const auto pair = flow.routers ? wanted.find(std::minmax(flow.from, flow.to)) : wanted.end();
    if (pair != wanted.end())
      pair->second = std::min(pair->second.value_or(UINT8_MAX), flow.routers.value_or(0));
  }
  for (ProbeFlow& flow : run.flows) {
    if (!flow.routers && flow.again) flow.routers = wanted.at(std::minmax(flow.from, flow.to));
  }
}

void trace_suspects(Crew& crew, const Roster& roster, std::vector<size_t> flows, ProbeRun& run) {
  complete_router_counts(run);
  // Within one leaf there is no link to find.
  std::erase_if(flows, [&](size_t id) { return run.flows[id].routers.value_or(0) < 2; });
  if (flows.empty()) return;
  std::stable_partition(flows.begin(), flows.end(),
                        [&](size_t id) { return run.flows[id].again.value_or(FlowTally()).all_lost() > 0; });
  const Orders orders = orders_for(run, roster, flows);
  auto traced =
      crew.ask<Traced>("Tracing", longest_trace, [&](uint32_t rank) { return Trace{orders[rank]}; });
  std::set<const ProbeFlow*> too_large;
  for (uint32_t rank = 0; rank < run.ranks; ++rank) {
    auto& own = traced[rank];
    for (size_t index = 0; own && index < std::min(own->flows.size(), orders[rank].size()); ++index) {
      ProbeFlow& flow = run.flows[orders[rank][index].id];
      flow.hops = std::move(own->flows[index].hops);
      if (own->flows[index].is_too_large) too_large.insert(&flow);
    }
  }
  if (too_large.empty()) return;
  // The traces have shown which of the flows that were held back really cross the small MTU.
  for (ProbeFlow& flow : run.flows) {
    for (std::optional<FlowTally>* pass : {&flow.first, &flow.again}) {
      if (*pass && flow.was_held_back && !too_large.contains(&flow))
        (*pass)->sent[large_probe] = (*pass)->lost[large_probe] = 0;
    }
  }
}

}  // namespace

void probe_flows(Crew& crew, const Roster& roster, Seconds duration, ProbeRun& run) {
  constexpr uint32_t fewest_at_first = 10;
  constexpr uint32_t fewest_again = 100;
  plan_flows(run, random_number());
  if (run.flows.empty()) return;
  std::vector<size_t> all(run.flows.size());
  std::iota(all.begin(), all.end(), 0);
  run_pass(crew, roster, {"Probing", duration, fewest_at_first, &ProbeFlow::first}, all, run);
  const FlowSurvey survey(run);
  const std::vector<size_t> suspects = survey.flows_to_retest();
  if (suspects.empty()) return;
  run_pass(crew, roster,
           {"Testing suspects again", ProbeLimits::second_pass, fewest_again, &ProbeFlow::again}, suspects,
           run);
  trace_suspects(crew, roster, survey.flows_to_trace(), run);
}

}  // namespace rdmakit::probe
