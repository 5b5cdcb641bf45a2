#include "unit/support/probe_trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "rules/probe/check.hpp"

namespace rdmakit::testing {

void run_trial(SimulatedClos::Shape shape, double noise, uint64_t seed, TrialScore& score) {
  SimulatedClos clos(shape, seed);
  clos.add_noise(noise);
  std::set<SimulatedClos::Wire> cables;
  for (const size_t count = 1 + seed % 5; cables.size() < count;) {
    const SimulatedClos::Wire wire = clos.random() % clos.wire_count();
    // One in three has the least loss that must be found.
    const double loss = std::max(0.01, 0.5 * std::pow(0.003, std::uniform_real_distribution()(clos.random)));
    clos.harms[wire].loss = loss;
    if (clos.random() % 3 == 0) clos.harms[wire ^ 1].loss = loss;
    cables.insert(wire & ~size_t{1});
  }
  clos.probe();

  const SteadyTime start = SteadyClock::now();
  Findings findings = check_probe(ProbeFacts(clos.run));
  score.slowest_verdict = std::max(score.slowest_verdict, Seconds(SteadyClock::now() - start).count());
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
  score.faults += cables.size();
  score.findings += findings.size();
  std::set<const Finding*> right;
  for (const SimulatedClos::Wire cable : cables) {
    const auto found =
        std::ranges::find_if(findings, [&](const Finding& each) { return clos.names(each, cable); });
    if (found == findings.end()) {
      score.mistakes.push_back(fmt::format("seed {}: missed cable {}, which loses {}", seed, cable,
                                           std::max(clos.harms[cable].loss, clos.harms[cable + 1].loss)));
      continue;
    }
    right.insert(&*found);
    ++score.named;
    score.named_exactly += found->members.empty() ? 1U : 0U;
  }
  score.right_findings += right.size();
  for (const Finding& finding : findings) {
    if (!right.contains(&finding))
      score.mistakes.push_back(fmt::format("seed {}: {}", seed, finding.sentences().evidence));
  }
}

}  // namespace rdmakit::testing
