#include "analysis/probe/load.hpp"

#include <algorithm>

#include "analysis/probe/schedule.hpp"

namespace rdmakit {
namespace {

using AdapterPairs = std::vector<std::pair<AdapterId, AdapterId>>;

void add_both_directions(const AdapterPairs& pairs, bool is_retest, std::vector<LoadRound>& rounds) {
  if (pairs.empty()) return;
  LoadRound there;
  LoadRound back;
  for (const auto& [a, b] : pairs) {
    there.push_back({a, b, is_retest});
    back.push_back({b, a, is_retest});
  }
  rounds.push_back(std::move(there));
  rounds.push_back(std::move(back));
}

}  // namespace

std::vector<LoadRound> plan_load(const ProbeRun& run, const std::set<AdapterId>& left_out) {
  AdapterPairs far;
  AdapterPairs near;
  for (std::vector<AdapterId>& rail : rail_members(run)) {
    std::erase_if(rail,
                  [&](AdapterId id) { return left_out.contains(id) || run.adapters[id].network == "EFA"; });
    // Of an odd number, the last sits out at first, and then the first.
    const size_t half = rail.size() / 2;
    for (size_t index = 0; index < half; ++index) {
      far.emplace_back(rail[index], rail[index + half]);
      if (rail.size() > 2)
        near.emplace_back(rail[rail.size() - 2 * index - 2], rail[rail.size() - 2 * index - 1]);
    }
  }
  std::vector<LoadRound> rounds;
  add_both_directions(far, false, rounds);
  add_both_directions(near, false, rounds);
  return rounds;
}

std::vector<LoadRound> plan_load_retest(const ProbeRun& run, size_t turn) {
  const std::vector<AdapterRates> rates = rates_under_load(run);
  AdapterPairs pairs;
  for (const std::vector<AdapterId>& rail : rail_members(run)) {
    std::set<AdapterId> good;
    for (const AdapterId id : rail) {
      if (rates[id].sending && !rates[id].is_slow()) good.insert(id);
    }
    for (const AdapterId id : rail) {
      if (!rates[id].is_slow() || good.empty()) continue;
      // The ranks on either side are the likeliest to share its leaf, so that no uplink is in the way.
      auto partner = good.upper_bound(id);
      if (turn % 2 == 1) partner = std::prev(partner == good.begin() ? good.end() : partner);
      if (partner == good.end()) partner = good.begin();
      pairs.emplace_back(id, *partner);
      good.erase(partner);
    }
  }
  std::vector<LoadRound> rounds;
  add_both_directions(pairs, true, rounds);
  return rounds;
}

bool AdapterRates::is_slow_at(std::optional<double> gbps) const {
  constexpr double least_share = 0.8;
  return gbps && usual && *gbps < least_share * *usual;
}

std::vector<AdapterRates> rates_under_load(const ProbeRun& run) {
  // Among fewer, one slow adapter may be in most transfers.
  constexpr size_t fewest_adapters = 4;
  std::vector<AdapterRates> rates(run.adapters.size());
  std::vector<std::vector<double>> first_rates(rates.size());
  for (const Transfer& each : run.transfers) {
    if (each.seconds == 0) continue;
    rates[each.from].sending = std::max(rates[each.from].sending, std::optional(each.gbps()));
    rates[each.to].receiving = std::max(rates[each.to].receiving, std::optional(each.gbps()));
    rates[each.from].was_retested = each.is_retest;
    if (!each.is_retest) first_rates[each.from].push_back(each.gbps());
  }
  for (std::vector<AdapterId>& rail : rail_members(run)) {
    std::erase_if(rail, [&](AdapterId id) { return first_rates[id].empty(); });
    if (rail.size() < fewest_adapters) continue;
    std::vector<double> all;
    for (const AdapterId id : rail) std::ranges::copy(first_rates[id], std::back_inserter(all));
    std::ranges::sort(all);
    for (const AdapterId id : rail) rates[id].usual = all[all.size() / 2];
  }
  return rates;
}

}  // namespace rdmakit
