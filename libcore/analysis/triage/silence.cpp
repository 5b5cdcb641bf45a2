#include "analysis/triage/silence.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace rdmakit {

Clues first_wave(const Clues& timeouts) {
  constexpr std::chrono::seconds later{20};
  std::map<std::string, WallTime> gave_up;
  for (const Clue* clue : timeouts) {
    if (!clue->time || clue->host().empty()) continue;
    WallTime& time = gave_up.try_emplace(clue->host(), *clue->time).first->second;
    time = std::min(time, *clue->time);
  }
  Clues wave;
  std::ranges::copy_if(timeouts, std::back_inserter(wave), [&](const Clue* clue) {
    const auto peer = gave_up.find(clue->peer);
    return peer == gave_up.end() || !clue->time || *clue->time < peer->second + later;
  });
  return wave;
}

std::string silent_peer_in(const Clues& wave) {
  constexpr size_t fewest_accusers = 2;
  std::map<std::string, std::set<std::string>> accusers;
  for (const Clue* clue : wave) {
    if (!clue->peer.empty() && !clue->host().empty() && clue->peer != clue->host())
      accusers[clue->peer].insert(clue->host());
  }
  const auto most =
      std::ranges::max_element(accusers, {}, [](const auto& each) { return each.second.size(); });
  if (most == accusers.end() || most->second.size() < fewest_accusers) return "";
  const std::string& peer = most->first;
  const auto fits = [&](const Clue* clue) {
    if (clue->peer.empty() || clue->peer == peer || clue->host() == peer) return true;
    // Without times, a later wave shows only by whom it misses.
    return !clue->time && most->second.contains(clue->peer) && accusers.contains(clue->peer) &&
           accusers.at(clue->peer).size() < most->second.size();
  };
  return std::ranges::all_of(wave, fits) ? peer : "";
}

}  // namespace rdmakit
