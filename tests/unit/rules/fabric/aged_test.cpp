// Seeded fabrics of many shapes, aged at random and then given faults.
#include <iostream>

#include "unit/catch.hpp"
#include "unit/support/aged_fabric.hpp"
#include "unit/support/findings.hpp"

using namespace rdmakit;
using namespace rdmakit::testing;
using namespace std::chrono_literals;

namespace {

struct Planted {
  std::string_view rule;
  Place::Key place;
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
    const auto expect = [&](std::string_view rule) {
      faults.push_back({rule, {port.node()->guid, port->number, {}}});
    };
    if (sort <= 1) {
      fabric.add(fabric.below(2) == 0 ? port : port.peer(), PortCounter::symbol_errors,
                 1000 + fabric.below(90'000));
      expect("bit_errors");
    } else if (sort <= 3) {
      fabric.flap(port, (baseline || on_uplink ? 1 : 3) + fabric.below(60));
      expect("link_flap");
    } else if (sort == 4) {
      fabric.narrow(port);
      expect("link_degraded");
    } else if (sort == 5) {
      fabric.hang(adapter.node());
      expect("silent_node");
    } else if (sort == 6) {
      fabric.pull(port);
      expect(fabric.shape.rails > 1 ? "cable_down" : "host_down");
    } else {
      fabric.add(port, PortCounter::rcv_constraint_errors, 1 + fabric.below(100));
      expect("config_errors");
    }
  }

  FabricEvidence check_of(const Sweep& sweep) const { return {sweep, baseline ? &*baseline : nullptr}; }

  AgedFabric fabric;
  std::optional<Sweep> baseline;
  std::set<PortRef> used;
  std::vector<Planted> faults;
};

bool has_place(const Finding& finding, const Place::Key& place) {
  const auto is_among = [&](const Places& ends) {
    return std::any_of(ends.begin(), ends.end(), [&](const Place& end) { return end.key() == place; });
  };
  return is_among(finding.ends) ||
         std::ranges::any_of(finding.all_members(), [&](const Places* member) { return is_among(*member); });
}

bool names(const Findings& findings, const Planted& fault) {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
    return finding.rule->name == fault.rule && finding.severity > Severity::info &&
           has_place(finding, fault.place);
  });
}

/// A flapping cable's discards are a finding in that cable's paragraph.
bool is_planted(const Finding& finding, const std::vector<Planted>& faults) {
  return std::any_of(faults.begin(), faults.end(), [&](const Planted& fault) {
    const bool goes_with_it = finding.rule->name == "discards" && fault.rule == "link_flap";
    return (finding.rule->name == fault.rule || goes_with_it) && has_place(finding, fault.place);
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
    Findings findings = findings_of(trial.check_of(sweep));
    for (const Planted& fault : trial.faults) {
      CAPTURE(seed, fault.rule, std::get<0>(fault.place).value(), +std::get<1>(fault.place).value(),
              serious(findings));
      ++planted;
      if (names(findings, fault)) ++named;
      CHECK(names(findings, fault));
    }
    std::erase_if(findings, [&](const Finding& finding) { return is_planted(finding, trial.faults); });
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
    const Findings earlier = findings_of(trial.check_of(before));
    // A reboot or a clear at the fault itself erases the evidence, so those nodes are spared.
    trial.fabric.age(60);
    const Sweep after = trial.fabric.sweep();
    const Findings later = findings_of(trial.check_of(after));
    for (const Planted& fault : trial.faults) {
      CAPTURE(seed, fault.rule, serious(earlier), serious(later));
      CHECK((!names(earlier, fault) || names(later, fault)));
    }
  }
}

TEST_CASE("grouping keeps every measurement and every place") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Trial trial(seed);
    if (trial.fabric.shape.spines > 1) trial.fabric.power_off(trial.fabric.spine(1));
    const Sweep sweep = trial.fabric.sweep();
    const auto evidence_in = [](const Findings& findings) {
      std::set<std::tuple<Place::Key, std::string, std::string>> all;
      for (const Finding& finding : findings) {
        for (const Measurement* each : finding.all_measurements())
          all.emplace(each->at.key(), each->name, each->value.text());
      }
      return all;
    };
    const Findings separate = find_fabric_faults(trial.check_of(sweep)).findings;
    const Findings grouped = findings_of(trial.check_of(sweep));
    CAPTURE(seed);
    CHECK((evidence_in(grouped) == evidence_in(separate)));
    for (const Finding& finding : separate) {
      if (finding.severity == Severity::info) continue;
      CHECK(std::any_of(grouped.begin(), grouped.end(), [&](const Finding& group) {
        return group.severity >= finding.severity && has_place(group, finding.ends.at(0).key());
      }));
    }
  }
}
