#include "analysis/probe/locate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

// Failures are taken to be rare and independent. Each round picks the part under whose failing the counts are
// likeliest, and sets its paths aside.
namespace rdmakit {
namespace {

// Logarithms of likelihood ratios, for one look. Among N looks, luck gives log(N) more.
constexpr double convincing = 10;
constexpr double telling = 6;
constexpr double indistinct = 4;

/// How much likelier the count is under its own rate than under the expected one.
double surprise(double count, double expected) {
  return (count > 0 ? count * std::log(count / expected) : 0) - (count - expected);
}

class Locator {
 public:
  Locator(const PathParts& map, const std::vector<PathOutcome>& outcomes)
      : map_(map), outcomes_(outcomes), paths_of_(map.parts.size()), is_explained_(outcomes.size()) {
    for (size_t path = 0; path < outcomes.size(); ++path) {
      for (const PartId part : map.paths[path].parts) paths_of_[part].push_back(path);
    }
    for (PartId part = 0; part < paths_of_.size(); ++part) {
      if (const Sums sums = sums_of(part); sums.failed > 2 * sums.background + 2) suspects_.push_back(part);
    }
  }

  Location run() && {
    // Beyond this, the fabric as a whole is at fault.
    constexpr size_t most_culprits = 256;
    Location location;
    while (location.culprits.size() < most_culprits) {
      auto culprit = pick();
      if (!culprit) break;
      location.culprits.push_back(std::move(*culprit));
    }
    location.unexplained = leftovers();
    return location;
  }

 private:
  struct Sums {
    double tried = 0;
    double failed = 0;
    double background = 0;

    void add(const PathOutcome& path) {
      tried += path.tried;
      failed += path.failed;
      background += path.tried * path.background;
    }
    double score() const { return failed > background ? surprise(failed, background) : 0; }
  };

  Sums sums_of(PartId part) const {
    Sums sums;
    for (const size_t path : paths_of_[part]) {
      if (!is_explained_[path]) sums.add(outcomes_[path]);
    }
    return sums;
  }

  /// Whether the counts are much likelier if some of the part's paths are sound: those that were clean at
  /// first, or those that have fared best since.
  bool has_clean_paths(PartId part) const {
    std::vector<PathOutcome> paths;
    Sums all;
    Sums suspects;
    for (const size_t path : paths_of_[part]) {
      const PathOutcome& outcome = outcomes_[path];
      if (outcome.tried == 0 || (is_explained_[path] && outcome.failed > 0)) continue;
      paths.push_back(outcome);
      all.add(outcome);
      if (!outcome.was_clean) suspects.add(outcome);
    }
    const double bar = all.score() + telling;
    if (suspects.score() > bar) return true;
    std::ranges::sort(paths, std::greater(),
                      [](const PathOutcome& each) { return each.failed / each.tried; });
    Sums worst;
    double luck = 0;  // The logarithm of the number of ways to choose that many.
    for (size_t count = 1; count < paths.size(); ++count) {
      worst.add(paths[count - 1]);
      luck += std::log(static_cast<double>(paths.size() - count + 1) / static_cast<double>(count));
      if (worst.score() > bar + luck) return true;
    }
    return false;
  }

  /// 0 for a part that cannot be at fault.
  double score_of(PartId part) const {
    const Sums sums = sums_of(part);
    const bool is_possible =
        is_beyond_chance(sums.failed, sums.background, paths_of_.size()) && !has_clean_paths(part);
    return is_possible ? sums.score() : 0;
  }

  double failures_shared(PartId part, PartId other) const {
    double failed = 0;
    for (const size_t path : paths_of_[part]) {
      if (!is_explained_[path] && std::ranges::count(map_.paths[path].parts, other) > 0)
        failed += outcomes_[path].failed;
    }
    return failed;
  }

  std::optional<Culprit> pick() {
    std::vector<std::pair<double, PartId>> scores;
    for (const PartId part : suspects_) {
      if (const double score = score_of(part); score > 0) scores.emplace_back(score, part);
    }
    if (scores.empty()) return std::nullopt;
    std::ranges::stable_sort(scores, std::greater(), &std::pair<double, PartId>::first);
    const auto [best_score, best] = scores[0];
    const double failed = sums_of(best).failed;
    Culprit culprit;
    for (const auto& [score, part] : scores) {
      constexpr double nearly_all = 0.9;
      if (score >= best_score - indistinct && failures_shared(best, part) >= nearly_all * failed)
        culprit.parts.push_back(part);
    }
    for (const size_t path : paths_of_[best]) {
      if (!is_explained_[path]) culprit.paths.push_back(path);
      is_explained_[path] = true;
    }
    excuse_unknown_hops(map_.hops_of_part[best]);
    return culprit;
  }

  /// A bad link also loses the packets of a trace, so a path whose trace has a gap there may well cross it.
  void excuse_unknown_hops(PathParts::Hops hops) {
    for (size_t path = 0; path < outcomes_.size(); ++path) {
      const bool is_dead = outcomes_[path].failed == outcomes_[path].tried;
      if (!is_dead && (map_.paths[path].unknown_hops & hops).any()) is_explained_[path] = true;
    }
  }

  std::vector<size_t> leftovers() const {
    // No fabric that loses more than this everywhere is sound.
    constexpr double most_background = 0.001;
    std::vector<size_t> failing;
    std::vector<size_t> certain;
    Sums sums;
    for (size_t path = 0; path < outcomes_.size(); ++path) {
      PathOutcome outcome = outcomes_[path];
      if (is_explained_[path] || outcome.was_clean) continue;
      outcome.background = std::min(outcome.background, most_background);
      sums.add(outcome);
      if (outcome.failed > 0) failing.push_back(path);
      if (is_beyond_chance(outcome.failed, outcome.tried * outcome.background, outcomes_.size()))
        certain.push_back(path);
    }
    return is_beyond_chance(sums.failed, sums.background, 1) ? failing : certain;
  }

  const PathParts& map_;
  const std::vector<PathOutcome>& outcomes_;
  std::vector<std::vector<size_t>> paths_of_;  ///< By part.
  std::vector<bool> is_explained_;             ///< By path.
  std::vector<PartId> suspects_;
};

}  // namespace

bool is_beyond_chance(double failed, double expected, size_t places) {
  constexpr double several = 3;
  constexpr double spread_of_sound_paths = 1.5;
  return failed > several * expected &&
         surprise(failed, spread_of_sound_paths * expected) > convincing + std::log(places);
}

Location locate(const PathParts& map, const std::vector<PathOutcome>& outcomes) {
  return Locator(map, outcomes).run();
}

}  // namespace rdmakit
