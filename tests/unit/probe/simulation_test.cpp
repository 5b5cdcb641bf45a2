#include <algorithm>
#include <cmath>

#include "analysis/probe/schedule.hpp"
#include "rules/probe/check.hpp"
#include "unit/catch.hpp"
#include "unit/support/probe_trials.hpp"

namespace rdmakit::testing {
namespace {

constexpr SimulatedClos::Shape small_clos{.hosts = 48,
                                          .rails = 2,
                                          .hosts_per_leaf = 8,
                                          .racks_per_pod = 2,
                                          .spines_per_pod = 4,
                                          .cores_per_spine = 4};

}  // namespace

TEST_CASE("planted faults are named exactly, beside noise") {
  TrialScore score;
  for (uint64_t seed = 0; seed < 10; ++seed) run_trial(small_clos, 1e-4, seed, score);
  CAPTURE(score.mistakes);
  CHECK(score.mistakes.empty());
  CHECK(score.named_exactly == score.faults);
}

TEST_CASE("where nothing can be traced, a bad cable costs its host, and a bad uplink none") {
  const bool is_infiniband = GENERATE(false, true);
  const bool is_uplink = GENERATE(false, true);
  for (uint64_t seed = is_uplink ? 0 : 8; seed < 40; ++seed) {
    SimulatedClos clos({.hosts = 64, .rails = 1, .hosts_per_leaf = 16, .spines_per_pod = 2U << seed % 4},
                       seed);
    clos.can_trace = false;
    for (ProbedAdapter& adapter : clos.run.adapters) adapter.has_many_paths = !is_infiniband;
    clos.add_noise(1e-4);
    clos.harms[(is_uplink ? clos.uplink(1, 0, 1) : clos.host_wire(seed, 0)) + seed / 4 % 2].loss =
        0.01 * std::pow(2, seed / 8);
    clos.probe();
    const Findings findings = check_probe(ProbeFacts(clos.run));
    CAPTURE(is_infiniband, is_uplink, seed);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].rule->name == (is_uplink ? "lossy_paths" : "lossy_adapter"));
  }
}

TEST_CASE("noise alone gives no finding") {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SimulatedClos clos(small_clos, seed);
    clos.add_noise(seed % 2 == 0 ? 1e-4 : 5e-4);
    clos.probe();
    CHECK(check_probe(ProbeFacts(clos.run)).empty());
  }
}

TEST_CASE("an adapter's work does not grow with the cluster") {
  for (const size_t hosts : {2U, 3U, 33U, 34U, 200U}) {
    SimulatedClos clos({.hosts = hosts, .rails = 6}, hosts);
    assign_rails(clos.run);
    plan_flows(clos.run, hosts);
    std::vector<size_t> out(clos.run.adapters.size());
    std::vector<size_t> in(out.size());
    for (const ProbeFlow& flow : clos.run.flows) {
      ++out[flow.from];
      ++in[flow.to];
    }
    CAPTURE(hosts);
    CHECK(std::ranges::none_of(clos.run.flows, [](const ProbeFlow& flow) { return flow.from == flow.to; }));
    for (const auto& counts : {out, in}) {
      CHECK(std::ranges::min(counts) >= ProbeLimits::flows / 2);
      CHECK(std::ranges::max(counts) <= ProbeLimits::flows + 2 * ProbeLimits::flows_across_rails);
    }
  }
}

}  // namespace rdmakit::testing
