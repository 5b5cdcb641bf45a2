#include "analysis/probe/facts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace rdmakit {
namespace {

/// Even a sound fabric is allowed one loss in this many.
constexpr double least_background = 1e-4;

/// For each rail, the share of probes that a sound path loses. Faults inflate each of two estimates in
/// another way, so the lesser counts: one from how many flows were clean, and one from how those fared again.
std::vector<double> background_by_rail(const ProbeRun& run, const FlowSurvey& survey) {
  struct Sums {
    double flows = 0;
    double clean = 0;
    double sent = 0;
    double lost = 0;
    double sent_again = 0;
    double lost_again = 0;
  };
  std::vector<Sums> rails(run.rails.size());
  for (const ProbeFlow& flow : run.flows) {
    if (!flow.first || !survey.counts(flow)) continue;
    Sums& sums = rails[run.adapters[flow.from].rail];
    ++sums.flows;
    sums.sent += flow.first->all_sent();
    sums.lost += flow.first->all_lost();
    if (flow.first->all_lost() > 0) continue;
    ++sums.clean;
    sums.sent_again += flow.again ? flow.again->all_sent() : 0;
    sums.lost_again += flow.again ? flow.again->all_lost() : 0;
  }
  std::vector<double> rates;
  for (const Sums& sums : rails) {
    double rate = sums.sent > 0 ? sums.lost / sums.sent : 0;
    if (sums.clean > 0) rate = std::min(rate, std::log(sums.flows / sums.clean) * sums.flows / sums.sent);
    if (sums.sent_again > 0) rate = std::min(rate, sums.lost_again / sums.sent_again);
    rates.push_back(std::max(rate, least_background));
  }
  return rates;
}

/// Adapters come first. Where several flows with other peers fail, that is simpler than any link.
void settle_on_adapter(Trouble& trouble) {
  std::set<AdapterId> senders;
  std::set<AdapterId> receivers;
  for (const ProbeFlow* flow : trouble.flows) {
    senders.insert(flow->from);
    receivers.insert(flow->to);
  }
  const auto has_several_peers = [&](const PathPart& part) {
    return part.is_adapter() && (part.kind == PathPart::Kind::sender ? receivers : senders).size() > 1;
  };
  const auto found = std::ranges::find_if(trouble.places, has_several_peers);
  if (found != trouble.places.end()) trouble.places = {*found};
}

/// Without traces, a link between switches can pass for an adapter: on InfiniBand, all flows to one adapter
/// may come down one link. Those within its leaf do not, so the near flows of both sides must lose too.
bool fails_nearby(const ProbeRun& run, const PathParts& map, const std::vector<PathOutcome>& outcomes,
                  const Culprit& culprit) {
  constexpr double clearly = 2;  // The logarithm of a likelihood ratio.
  std::map<int8_t, PathOutcome> sides;
  PathOutcome all;
  for (size_t path = 0; path < outcomes.size(); ++path) {
    if (std::ranges::count(map.paths[path].parts, culprit.parts[0]) == 0) continue;
    const ProbeFlow& flow = run.flows[map.paths[path].flow];
    if (!flow.hops.empty()) return true;
    const PathOutcome& again = outcomes[path];
    all = {all.tried + again.tried, all.failed + again.failed, again.background};
    if (flow.near_side == 0 || !flow.first) continue;
    sides[flow.near_side].tried += flow.first->all_sent() + again.tried;
    sides[flow.near_side].failed += flow.first->all_lost() + again.failed;
  }
  const double rate = all.failed / all.tried;
  return std::ranges::all_of(sides, [&](const auto& side) {
    return side.second.failed * std::log(rate / all.background) >
           side.second.tried * (rate - all.background) + clearly;
  });
}

Location locate_losses(const ProbeRun& run, const PathParts& map, const std::vector<PathOutcome>& outcomes) {
  Location location = locate(map, outcomes);
  std::erase_if(location.culprits, [&](const Culprit& culprit) {
    if (!map.parts[culprit.parts[0]].is_adapter() || fails_nearby(run, map, outcomes, culprit)) return false;
    std::ranges::copy_if(culprit.paths, std::back_inserter(location.unexplained),
                         [&](size_t path) { return outcomes[path].failed > 0; });
    return true;
  });
  return location;
}

std::vector<Trouble> troubles_of(const ProbeRun& run, const PathParts& map, const Location& location) {
  const auto flows_of = [&](const std::vector<size_t>& paths) {
    std::vector<const ProbeFlow*> flows;
    flows.reserve(paths.size());
    for (const size_t path : paths) flows.push_back(&run.flows[map.paths[path].flow]);
    return flows;
  };
  std::vector<Trouble> troubles;
  std::map<std::set<std::string>, size_t> by_cables;
  for (const Culprit& culprit : location.culprits) {
    Trouble trouble{flows_of(culprit.paths)};
    for (const PartId part : culprit.parts) trouble.places.push_back(map.parts[part]);
    settle_on_adapter(trouble);
    std::set<std::string> cables;
    for (const PathPart& part : trouble.places) cables.insert(part.cable_key());
    const auto [known, is_new] = by_cables.try_emplace(std::move(cables), troubles.size());
    if (is_new) {
      troubles.push_back(std::move(trouble));
    } else {
      troubles[known->second].is_both_ways = true;
      std::ranges::copy(trouble.flows, std::back_inserter(troubles[known->second].flows));
    }
  }
  if (!location.unexplained.empty()) troubles.push_back({flows_of(location.unexplained)});
  return troubles;
}

}  // namespace

std::optional<AdapterId> Trouble::adapter() const {
  return places.size() == 1 && places[0].is_adapter() ? std::optional(places[0].adapter) : std::nullopt;
}

ProbeFacts::ProbeFacts(const ProbeRun& of) : run(of), survey(of) {
  // A delay is certain after one look, so it weighs as much as the loss of that many probes.
  constexpr double weight_of_a_delay = 100;
  const PathParts map(run);
  const std::vector<double> background = background_by_rail(run, survey);
  std::vector<PathOutcome> lost;
  std::vector<PathOutcome> late;
  for (const PathParts::Path& path : map.paths) {
    const ProbeFlow& flow = run.flows[path.flow];
    const FlowTally first = flow.first.value_or(FlowTally());
    const FlowTally again = flow.again.value_or(FlowTally());
    const double usual_loss = background[run.adapters[flow.from].rail];
    lost.push_back({static_cast<double>(again.all_sent()), static_cast<double>(again.all_lost()), usual_loss,
                    first.all_lost() == 0});
    if (again.all_lost() == 0 &&
        is_beyond_chance(first.all_lost(), first.all_sent() * usual_loss, run.flows.size()))
      recovered.push_back(&flow);
    const bool was_slow = survey.is_slow(flow, first);
    const bool is_known = was_slow == survey.is_slow(flow, again) && survey.round_trip(flow, again);
    late.push_back({is_known ? weight_of_a_delay : 0, is_known && was_slow ? weight_of_a_delay : 0,
                    least_background, !was_slow});
  }
  losses = troubles_of(run, map, locate_losses(run, map, lost));
  delays = troubles_of(run, map, locate(map, late));
}

}  // namespace rdmakit
