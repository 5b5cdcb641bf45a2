#include "rules/fabric/ber_limits.hpp"
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

namespace {

constexpr uint64_t a_day = 86'400'000;

BitErrors with_worst_lane(uint64_t times_the_others) {
  constexpr uint64_t usual = 100'000'000;
  return {.milliseconds = a_day, .by_lane = {usual, usual * times_the_others, usual, usual}};
}

Module receiving(double dbm) {
  return {.received = {{dbm, dbm}, AlarmLimits{-8, 4}}};
}

}  // namespace

TEST_CASE("fabric rules: signal") {
  check_family<Scene>(
      signal_family,
      {
          {"high_ber", Severity::critical,
           [](Scene& s) {
             s.readings(s.host).errors = {.milliseconds = a_day, .symbol = BitErrorRate{2, 12}};
           },
           [](Scene& s) {
             s.readings(s.host).errors = {.milliseconds = a_day, .symbol = BitErrorRate{4, 15}};
           }},
          {"weak_lane", Severity::warning, [](Scene& s) { s.readings(s.host).errors = with_worst_lane(100); },
           [](Scene& s) { s.readings(s.host).errors = with_worst_lane(99); }},
          {"weak_light", Severity::warning, [](Scene& s) { s.readings(s.host).module = receiving(-8.1); },
           [](Scene& s) { s.readings(s.host).module = receiving(-8); }},
          {"strong_light", Severity::warning, [](Scene& s) { s.readings(s.host).module = receiving(4.1); },
           [](Scene& s) { s.readings(s.host).module = receiving(4); }},
      });
}

TEST_CASE("the limits for bit error rates depend on the speed and the correction") {
  using enum LinkSpeed;
  constexpr FecMode alone{7};
  constexpr FecMode retransmits{12};
  const auto grade = [](LinkSpeed speed, std::optional<FecMode> fec, BitErrorRate effective) {
    const auto high = high_rates_in({.effective = effective}, fec, {4, speed});
    return high.empty()                            ? Severity::info
           : high[0].ber > high[0].limits.critical ? Severity::critical
                                                   : Severity::warning;
  };
  CHECK(grade(edr, {}, {2, 12}) == Severity::warning);
  CHECK(grade(edr, {}, {1, 12}) == Severity::info);
  CHECK(grade(hdr, alone, {9, 13}) == Severity::warning);
  CHECK(grade(hdr, alone, {2, 12}) == Severity::critical);
  CHECK(grade(ndr, alone, {2, 14}) == Severity::critical);
  CHECK(grade(ndr, retransmits, {4, 12}) == Severity::info);
  CHECK(grade(ndr, {}, {4, 12}) == Severity::info);
  CHECK(grade(ndr, {}, {2, 11}) == Severity::critical);
}

TEST_CASE("errors that damaged packets rank before a lane whose errors were corrected") {
  Scene scene;
  scene.fabric.add(scene.host, PortCounter::symbol_errors, 50);
  scene.readings(scene.host).errors = with_worst_lane(1000);
  const Findings& findings = scene.check();
  REQUIRE(serious(findings) == Lines{"warning bit_errors leaf0/2", "warning weak_lane leaf0/2"});
  CHECK(findings[0].rule->name == "bit_errors");
}

}  // namespace rdmakit::testing
