#include "analysis/probe/flow_survey.hpp"

#include <algorithm>
#include <functional>

#include "analysis/share.hpp"

namespace rdmakit {
namespace {

// For each adapter.
constexpr size_t most_suspects = 16;
constexpr size_t controls_beside_a_suspect = 6;
constexpr size_t controls_anyway = 2;

std::pair<size_t, size_t> rails_of(const ProbeRun& run, const ProbeFlow& flow) {
  return std::minmax(run.adapters[flow.from].rail, run.adapters[flow.to].rail);
}

/// Up to `count` of them, from all along the list, since neighbours in it lead to the same peer.
void take_spread(const std::vector<size_t>& flows, size_t count, std::vector<bool>& taken) {
  count = std::min(count, flows.size());
  for (size_t turn = 0; turn < count; ++turn) taken[flows[turn * flows.size() / count]] = true;
}

std::vector<size_t> places_taken(const std::vector<bool>& taken) {
  std::vector<size_t> places;
  for (size_t place = 0; place < taken.size(); ++place) {
    if (taken[place]) places.push_back(place);
  }
  return places;
}

}  // namespace

FlowSurvey::FlowSurvey(const ProbeRun& run) : run_(run), quickest_(run.ranks) {
  find_rails_apart();
  find_usual_times();
}

void FlowSurvey::find_rails_apart() {
  constexpr Share nearly_all{9, 10};
  struct Flows {
    size_t all = 0;
    size_t dead = 0;
  };
  std::map<std::pair<size_t, size_t>, Flows> by_rails;
  for (const ProbeFlow& flow : run_.flows) {
    if (!flow.first || flow.first->all_sent() == 0) continue;
    Flows& flows = by_rails[rails_of(run_, flow)];
    ++flows.all;
    if (flow.first->all_lost() == flow.first->all_sent()) ++flows.dead;
  }
  for (const auto& [rails, flows] : by_rails) {
    if (rails.first != rails.second && nearly_all.is_reached(flows.dead, flows.all))
      rails_apart_.insert(rails);
  }
}

const FlowSurvey::Timing* FlowSurvey::quickest_way_back(const ProbeFlow& flow) const {
  const auto& ways = quickest_[run_.adapters[flow.to].rank];
  const auto back = ways.find(run_.adapters[flow.from].rank);
  return back != ways.end() ? &back->second : nullptr;
}

void FlowSurvey::find_usual_times() {
  for (const ProbeFlow& flow : run_.flows) {
    if (!flow.first || !flow.first->delay_ns) continue;
    const Timing own{*flow.first->delay_ns, flow.first->slack_ns};
    Timing& quickest =
        quickest_[run_.adapters[flow.from].rank].try_emplace(run_.adapters[flow.to].rank, own).first->second;
    if (own.delay_ns < quickest.delay_ns) quickest = own;
  }
  std::map<std::optional<uint8_t>, std::vector<double>> times;
  for (const ProbeFlow& flow : run_.flows) {
    if (const auto time = flow.first ? round_trip(flow, *flow.first) : std::nullopt)
      times[flow.routers].push_back(*time);
  }
  for (auto& [routers, all] : times) {
    // In a small cluster, one slow link may be on half of all paths.
    const auto quartile = all.begin() + std::ssize(all) / 4;
    std::ranges::nth_element(all, quartile);
    usual_[routers] = *quartile;
  }
}

bool FlowSurvey::counts(const ProbeFlow& flow) const {
  return flow.first && flow.first->all_sent() > 0 && !rails_apart_.contains(rails_of(run_, flow));
}

std::optional<double> FlowSurvey::round_trip(const ProbeFlow& flow, const FlowTally& tally) const {
  const Timing* back = quickest_way_back(flow);
  if (!tally.delay_ns || back == nullptr) return std::nullopt;
  return std::max(0.0, static_cast<double>(*tally.delay_ns + back->delay_ns) / 1e9);
}

std::optional<double> FlowSurvey::usual_round_trip(const ProbeFlow& flow) const {
  const auto usual = usual_.find(flow.routers);
  return usual != usual_.end() ? std::optional(usual->second) : std::nullopt;
}

bool FlowSurvey::is_slow(const ProbeFlow& flow, const FlowTally& tally) const {
  constexpr double far_more = 5;
  // Software's clocks, and their drift in a run, leave anything shorter in doubt.
  constexpr double shortest_delay = 0.002;
  const auto time = round_trip(flow, tally);
  const auto usual = usual_round_trip(flow);
  if (!time || !usual) return false;
  // The time for which a busy process did not look is not the network's.
  const int64_t slack_ns = tally.slack_ns + quickest_way_back(flow)->slack_ns;
  return *time - static_cast<double>(slack_ns) / 1e9 > far_more * *usual + shortest_delay;
}

std::vector<size_t> FlowSurvey::flows_to_retest() const {
  struct Lists {
    std::vector<size_t> suspects;
    std::vector<size_t> clean_out;
    std::vector<size_t> clean_in;
    bool hears_a_suspect = false;
  };
  std::vector<Lists> adapters(run_.adapters.size());
  for (size_t id = 0; id < run_.flows.size(); ++id) {
    const ProbeFlow& flow = run_.flows[id];
    if (!counts(flow)) continue;
    if (is_suspect(flow, flow.first.value_or(FlowTally()))) {
      adapters[flow.from].suspects.push_back(id);
      adapters[flow.to].hears_a_suspect = true;
    } else {
      adapters[flow.from].clean_out.push_back(id);
      adapters[flow.to].clean_in.push_back(id);
    }
  }
  if (std::ranges::none_of(adapters, &Lists::hears_a_suspect)) return {};
  std::vector<bool> taken(run_.flows.size());
  for (Lists& each : adapters) {
    // So both grave and slight losses are among those that are taken.
    std::ranges::stable_sort(each.suspects, std::greater(), [&](size_t id) {
      return run_.flows[id].first.value_or(FlowTally()).all_lost();
    });
    take_spread(each.suspects, most_suspects, taken);
    take_spread(each.clean_out, each.suspects.empty() ? controls_anyway : controls_beside_a_suspect, taken);
    if (each.hears_a_suspect) take_spread(each.clean_in, controls_anyway, taken);
  }
  for (size_t id = 0; id < taken.size(); ++id) {
    const ProbeFlow& flow = run_.flows[id];
    if (flow.near_side != 0 && counts(flow) &&
        (!adapters[flow.from].suspects.empty() || adapters[flow.to].hears_a_suspect))
      taken[id] = true;
  }
  return places_taken(taken);
}

std::vector<size_t> FlowSurvey::flows_to_trace() const {
  std::vector<bool> is_involved(run_.adapters.size());
  for (const ProbeFlow& flow : run_.flows) {
    if (flow.again && is_suspect(flow, *flow.again)) is_involved[flow.from] = is_involved[flow.to] = true;
  }
  std::vector<bool> taken(run_.flows.size());
  for (size_t id = 0; id < taken.size(); ++id)
    taken[id] = run_.flows[id].again && (is_involved[run_.flows[id].from] || is_involved[run_.flows[id].to]);
  return places_taken(taken);
}

}  // namespace rdmakit
