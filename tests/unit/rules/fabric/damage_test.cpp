#include "rules/grading.hpp"
#include "source/settings/settings_files.hpp"
#include "unit/rules/fabric/scene.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: damage") {
  check_family<Scene>(damage_family, {
                                         {"bit_errors", Severity::critical,
                                          [](Scene& s) { s.raise(PortCounter::symbol_errors); },
                                          [](Scene& s) { s.raise(PortCounter::rcv_remote_physical_errors); }},
                                     });
}

TEST_CASE("both ends of a cable make one finding, with direction, rate and bit error rate") {
  HandBuilt before = leaf_with_hosts(3);
  HandBuilt now = leaf_with_hosts(3, WallTime() + 10s);
  now.counters(1, 2).set(PortCounter::symbol_errors, 2125);
  now.counters(102, 1).set(PortCounter::rcv_errors, 4);
  now.counters(103, 1).set(PortCounter::rcv_remote_physical_errors, 9);
  REQUIRE(digest({now, &before.sweep()}) == Lines{"critical physical leaf port 2"});
  CHECK_THAT(first_evidence({now, &before.sweep()}),
             Says("From h2 to leaf: SymbolErrorCounter +2,125 (212/s), bit error rate about 1e-09. From leaf "
                  "to h2: PortRcvErrors +4"));
}

TEST_CASE("thresholds are strict, and rates need an interval") {
  HandBuilt before = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(2, WallTime() + 30min);
  now.counters(1, 1).set(PortCounter::symbol_errors, 60);
  now.counters(1, 2).set(PortCounter::xmit_wait, 1000);
  const auto with = [&](const std::string& text, const Sweep* baseline) {
    return digest({now, baseline, nullptr, parse_thresholds({"t", text})});
  };
  CHECK(with("SymbolErrorCounter=60\nPortXmitWait=1000", nullptr).empty());
  CHECK(with("SymbolErrorCounter=0x3b\nPortXmitWait=999", nullptr) ==
        Lines{"warning physical leaf port 1", "warning congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=120/h", &before.sweep()) == Lines{"info congestion leaf port 2"});
  CHECK(with("SymbolErrorCounter=1.9/min", &before.sweep())[0] == "warning physical leaf port 1");
  CHECK(with("SymbolErrorCounter=1/h", nullptr)[0] == "info physical leaf port 1");
}

TEST_CASE("a steady rate of errors gets the same grade over a minute and over an hour") {
  for (const PortCounter counter : {PortCounter::symbol_errors, PortCounter::rcv_errors}) {
    std::set<Severity> grades;
    for (uint64_t a_minute = 1; a_minute <= 500; ++a_minute) {
      const auto grade_over = [&](uint64_t minutes) {
        return grade_rise(describe(counter).info,
                          {a_minute * minutes, false, static_cast<double>(60 * minutes)});
      };
      CAPTURE(a_minute);
      CHECK((grade_over(1) == grade_over(10) && grade_over(1) == grade_over(60)));
      grades.insert(grade_over(1));
    }
    CHECK(grades.size() == (counter == PortCounter::symbol_errors ? 3 : 2));
  }
}

}  // namespace rdmakit::testing
