// Seeded fabrics of many shapes, aged at random and then given faults.
#include <iostream>

#include "unit/catch.hpp"
#include "unit/fabric/aged_fabric.hpp"

using namespace rdmakit;
using namespace rdmakit::testing;
using namespace std::chrono_literals;

namespace {

struct Fault {
  FabricRule rule;
  FabricEnd::Identity place;
};

Shape shape_for(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  const unsigned rails = 1U << below(4);
  return {rails, rails >= 4 ? 1 : 2 + below(2), 6 + below(8), 1 + below(4), 1 + below(2), below(2) == 0};
}

/// An aged fabric with up to five faults, each on nodes of its own. Odd seeds have a baseline.
struct Trial {
  explicit Trial(unsigned seed) : fabric(shape_for(seed), seed) {
    fabric.age(fabric.below(500));
    fabric.pass_time(1h);
    if (seed % 2 == 1) {
      baseline = fabric.sweep();
      fabric.age(fabric.below(30), false);
      fabric.pass_time(1min);
    }
    for (unsigned count = 1 + fabric.below(5), host = 1; host <= count; ++host) plant(host);
  }

  void plant(unsigned host) {
    const PortRef adapter = fabric.adapter(host, fabric.below(fabric.shape.rails));
    const PortRef uplink =
        fabric.uplink(host % fabric.leaf_count(), host / fabric.leaf_count() % fabric.shape.spines);
    const unsigned sort = fabric.below(baseline ? 8 : 6);
    const bool on_uplink = sort == 1 || sort == 3;
    const PortRef port = on_uplink ? uplink : adapter.peer();
    if (!used.insert(port).second) return;
    fabric.spared.insert({port.node(), port.peer().node()});
    const auto expect = [&](FabricRule rule) { faults.push_back({rule, FabricEnd(port).identity()}); };
    if (sort <= 1) {
      fabric.add(fabric.below(2) == 0 ? port : port.peer(), PortCounter::symbol_errors,
                 (baseline ? 10 : 100) + fabric.below(90'000));
      expect(FabricRule::bit_errors);
    } else if (sort <= 3) {
      fabric.flap(port, (baseline || on_uplink ? 1 : 3) + fabric.below(60));
      expect(FabricRule::link_flap);
    } else if (sort == 4) {
      fabric.narrow(port);
      expect(FabricRule::link_degraded);
    } else if (sort == 5) {
      fabric.hang(adapter.node());
      expect(FabricRule::silent_node);
    } else if (sort == 6) {
      fabric.pull(port);
      expect(fabric.shape.rails > 1 ? FabricRule::cable_down : FabricRule::host_down);
    } else {
      fabric.add(port, PortCounter::rcv_constraint_errors, 1 + fabric.below(100));
      expect(FabricRule::config_errors);
    }
  }

  FabricCheck check_of(const Sweep& sweep) const { return {sweep, baseline ? &*baseline : nullptr}; }

  AgedFabric fabric;
  std::optional<Sweep> baseline;
  std::set<PortRef> used;
  std::vector<Fault> faults;
};

bool has_place(const FabricFinding& finding, const FabricEnd::Identity& place) {
  const auto is_among = [&](const FabricEnds& ends) {
    return std::any_of(ends.begin(), ends.end(),
                       [&](const FabricEnd& end) { return end.identity() == place; });
  };
  return is_among(finding.ends) || std::any_of(finding.members.begin(), finding.members.end(), is_among);
}

bool names(const FabricFindings& findings, const Fault& fault) {
  return std::any_of(findings.begin(), findings.end(), [&](const FabricFinding& finding) {
    return finding.is(fault.rule) && finding.severity > Severity::info && has_place(finding, fault.place);
  });
}

/// A flapping cable's discards are a finding in that cable's paragraph.
bool is_planted(const FabricFinding& finding, const std::vector<Fault>& faults) {
  return std::any_of(faults.begin(), faults.end(), [&](const Fault& fault) {
    const bool goes_with_it = finding.is(FabricRule::discards) && fault.rule == FabricRule::link_flap;
    return (finding.is(fault.rule) || goes_with_it) && has_place(finding, fault.place);
  });
}

/// RDMAKIT_FABRICS asks for more than the tests' usual number.
unsigned fabric_count() {
  const char* asked = std::getenv("RDMAKIT_FABRICS");
  return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 200;
}

}  // namespace

TEST_CASE("on aged fabrics, every planted fault is named and nothing else is above info") {
  size_t planted = 0;
  size_t named = 0;
  size_t false_alarms = 0;
  size_t alarmed_fabrics = 0;
  for (unsigned seed = 0; seed < fabric_count(); ++seed) {
    const Trial trial(seed);
    const Sweep sweep = trial.fabric.sweep();
    FabricFindings findings = check_fabric(trial.check_of(sweep));
    for (const Fault& fault : trial.faults) {
      CAPTURE(seed, describe(fault.rule)->name, std::get<0>(fault.place).value(),
              +std::get<1>(fault.place).value(), serious(findings));
      ++planted;
      if (names(findings, fault)) ++named;
      CHECK(names(findings, fault));
    }
    std::erase_if(findings, [&](const FabricFinding& finding) { return is_planted(finding, trial.faults); });
    CAPTURE(seed, serious(findings));
    CHECK(serious(findings).empty());
    false_alarms += serious(findings).size();
    if (!serious(findings).empty()) ++alarmed_fabrics;
  }
  std::cout << fmt::format("{} fabrics: {} of {} faults named, {} false alarms on {} fabrics\n",
                           fabric_count(), named, planted, false_alarms, alarmed_fabrics);
}

TEST_CASE("harmless events never remove a finding") {
  for (unsigned seed = 0; seed < fabric_count() / 2; ++seed) {
    Trial trial(seed);
    const Sweep before = trial.fabric.sweep();
    const FabricFindings earlier = check_fabric(trial.check_of(before));
    // A reboot or a clear at the fault itself erases the evidence, so those nodes are spared.
    trial.fabric.age(60);
    const Sweep after = trial.fabric.sweep();
    const FabricFindings later = check_fabric(trial.check_of(after));
    for (const Fault& fault : trial.faults) {
      CAPTURE(seed, describe(fault.rule)->name, serious(earlier), serious(later));
      CHECK((!names(earlier, fault) || names(later, fault)));
    }
  }
}

TEST_CASE("grouping keeps every measurement and every place") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Trial trial(seed);
    if (trial.fabric.shape.spines > 1) trial.fabric.power_off(trial.fabric.spine(1));
    const Sweep sweep = trial.fabric.sweep();
    const auto evidence_in = [](const FabricFindings& findings) {
      std::set<std::tuple<FabricEnd::Identity, std::string, std::string>> all;
      for (const FabricFinding& finding : findings) {
        for (const auto& each : finding.measurements)
          all.emplace(each.at.identity(), each.name, each.value.text());
      }
      return all;
    };
    const FabricFindings separate = apply_rules(trial.check_of(sweep));
    const FabricFindings grouped = group_by_cause(separate);
    CAPTURE(seed);
    CHECK((evidence_in(grouped) == evidence_in(separate)));
    for (const FabricFinding& finding : separate) {
      if (finding.severity == Severity::info) continue;
      CHECK(std::any_of(grouped.begin(), grouped.end(), [&](const FabricFinding& group) {
        return group.severity >= finding.severity && has_place(group, finding.ends.at(0).identity());
      }));
    }
  }
}
