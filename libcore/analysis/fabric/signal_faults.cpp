#include <numeric>

#include "analysis/fabric/facts.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

/// NVIDIA's limits hold from then on. Before, the errors of the link's training outweigh the rest.
constexpr double seconds_until_settled = 125 * 60;

struct BerLimits {
  double warning;
  double critical;
};
constexpr BerLimits of_damage{5e-15, 1e-14};
constexpr BerLimits of_retransmission{5e-12, 1e-11};

/// The port's own count of bits wraps after a year and a half.
double bits_on_a_lane(const BitErrors& errors, const LinkRate& rate) {
  return errors.seconds() * lane_rate(rate.speed).signalling * 1e9;
}

/// The findings of one link, one for each rule.
class SignalJudge {
 public:
  SignalJudge(const Facts& facts, const Link& link) : facts_(facts), link_(link) {}

  void judge_end(PortRef port);
  std::map<FabricRule, FabricFinding> findings;

 private:
  FabricFinding& found(FabricRule rule, Severity severity, double weight);
  void judge_rates(PortRef port, const PortReadings& readings, const BitErrors& errors, const LinkRate& rate);
  void judge_lanes(PortRef port, const BitErrors& errors, const LinkRate& rate);
  bool judge_light(PortRef port, const Light& light, std::string_view side);
  void compare_light(PortRef port, const Light& light);

  const Facts& facts_;
  const Link& link_;
};

FabricFinding& SignalJudge::found(FabricRule rule, Severity severity, double weight) {
  FabricFinding& finding = findings.try_emplace(rule, rule, severity, facts_.place_of(link_)).first->second;
  finding.severity = std::max(finding.severity, severity);
  finding.weight = std::max(finding.weight, weight);
  return finding;
}

void SignalJudge::judge_end(PortRef port) {
  if (!facts_.sweep.selected.contains(port)) return;
  const PortReadings& readings = readings_of(facts_.sweep, port);
  if (const auto rate = link_.rate(); rate && readings.errors && readings.errors->milliseconds > 0) {
    judge_rates(port, readings, *readings.errors, *rate);
    judge_lanes(port, *readings.errors, *rate);
  }
  // Without a link there is no light, as on the unused half of a twin module.
  if (!readings.module || port->link_is_down()) return;
  judge_light(port, readings.module->sent, "tx");
  if (!judge_light(port, readings.module->received, "rx")) compare_light(port, readings.module->received);
}

void SignalJudge::judge_rates(PortRef port, const PortReadings& readings, const BitErrors& errors,
                              const LinkRate& rate) {
  const double bits_a_second = bits_on_a_lane(errors, rate) * rate.width / errors.seconds();
  const auto& before = facts_.check.baseline != nullptr
                           ? readings_of(*facts_.check.baseline, facts_.earlier(port)).errors
                           : std::nullopt;
  const auto judge = [&](const char* name, std::optional<BitErrorRate> stated, uint64_t BitErrors::*count,
                         BerLimits limits) {
    const double ber =
        stated ? stated->value() : static_cast<double>(errors.*count) / bits_a_second / errors.seconds();
    if (ber <= limits.warning) return;
    // The average stays high after a repair. A quiet interval proves the repair only if errors were expected
    // in it.
    constexpr double surely_some = 5;
    const bool has_stopped = before && errors.*count > 0 && errors.*count == *before.*count &&
                             ber * bits_a_second * (errors.seconds() - before->seconds()) >= surely_some;
    const Sign excuse = errors.seconds() < seconds_until_settled ? Sign::too_young
                        : has_stopped                            ? Sign::stopped
                                                                 : Sign::none;
    const Severity severity = excuse != Sign::none    ? Severity::info
                              : ber > limits.critical ? Severity::critical
                                                      : Severity::warning;
    FabricFinding& finding = found(FabricRule::high_ber, severity, ber);
    finding.sign = finding.severity == Severity::info ? excuse : Sign::none;
    finding.measure(port, name, ber, ber > limits.critical ? limits.critical : limits.warning);
  };
  // The slower speeds may run without correction, and the standard allows them more errors.
  const bool is_pam4 = rate.speed >= LinkSpeed::hdr;
  if (is_pam4) judge("symbol_ber", errors.symbol, &BitErrors::symbol_errors, of_damage);
  const bool has_no_second_chance = is_pam4 && readings.fec && readings.fec->is_kp4_alone();
  judge("effective_ber", errors.effective, &BitErrors::effective_errors,
        has_no_second_chance ? of_damage : of_retransmission);
}

/// The lanes of a healthy link often differ tenfold.
void SignalJudge::judge_lanes(PortRef port, const BitErrors& errors, const LinkRate& rate) {
  constexpr double far_worse = 100;
  constexpr double worth_a_note = 1e-8;
  constexpr double worth_a_warning = 1e-6;
  if (errors.by_lane.size() < 2 || errors.seconds() < seconds_until_settled) return;
  std::vector<uint64_t> counts = errors.by_lane;
  std::ranges::sort(counts, std::greater());
  const double ber = static_cast<double>(counts[0]) / bits_on_a_lane(errors, rate);
  if (ber < worth_a_note || static_cast<double>(counts[0]) < far_worse * static_cast<double>(counts[1]))
    return;
  const auto lane = std::ranges::max_element(errors.by_lane) - errors.by_lane.begin() + 1;
  found(FabricRule::weak_lane, ber >= worth_a_warning ? Severity::warning : Severity::info, ber)
      .measure(port, fmt::format("raw_ber_lane_{}", lane), ber,
               far_worse * static_cast<double>(counts[1]) / bits_on_a_lane(errors, rate));
}

/// Returns whether any lane is outside the limits.
bool SignalJudge::judge_light(PortRef port, const Light& light, std::string_view side) {
  bool is_outside = false;
  for (size_t lane = 0; light.limits && lane < light.dbm.size(); ++lane) {
    const double dbm = light.dbm[lane];
    const auto [low, high] = *light.limits;
    // If the link's width is not known, a dark lane may be one that it does not use.
    if ((dbm >= low && dbm <= high) || (dbm == dark_dbm && !port->rate)) continue;
    is_outside = true;
    // A bit error rate outranks these.
    constexpr double below_any_rate = 1e-30;
    found(dbm < low ? FabricRule::weak_light : FabricRule::strong_light, Severity::warning,
          std::max(low - dbm, dbm - high) * below_any_rate)
        .measure(port, fmt::format("{}_dbm_lane_{}", side, lane + 1), dbm, dbm < low ? low : high);
  }
  return is_outside;
}

void SignalJudge::compare_light(PortRef port, const Light& light) {
  constexpr double far_darker_db = 6;
  std::vector<double> levels = light.dbm;
  std::ranges::sort(levels);
  if (levels.size() < 2 || !port->rate || levels[1] - levels[0] < far_darker_db) return;
  const auto lane = std::ranges::min_element(light.dbm) - light.dbm.begin() + 1;
  found(FabricRule::weak_lane, Severity::info, 0)
      .measure(port, fmt::format("rx_dbm_lane_{}", lane), levels[0],
               to_hundredths(levels[1] - far_darker_db));
}

bool is_about_its_cable(const FabricFinding& finding) {
  using enum FabricRule;
  if (!finding.members.empty() || finding.is(damage_elsewhere)) return false;
  return finding.rule->kind == FindingKind::physical || finding.is(link_flap) || finding.is(link_degraded) ||
         finding.is(cable_down) || finding.is(host_down) || finding.is(no_link) || finding.is(hot_module);
}

}  // namespace

FabricFindings find_signal_faults(const Facts& facts) {
  FabricFindings all;
  for (const Link& link : facts.sweep.physical ? facts.links : std::vector<Link>()) {
    SignalJudge judge(facts, link);
    for (const PortRef end : link.ends()) judge.judge_end(end);
    for (auto& [rule, finding] : judge.findings) all.push_back(std::move(finding));
  }
  return all;
}

void add_cable_details(FabricFindings& findings, const Sweep& sweep) {
  if (!sweep.physical) return;
  const PortLookup in_sweep(*sweep.topology);
  for (FabricFinding& finding : findings) {
    const bool was_down =
        finding.rule->kind == FindingKind::flap || finding.rule->kind == FindingKind::missing;
    const bool has_errors = finding.is(FabricRule::bit_errors) || finding.is(FabricRule::high_ber);
    for (const FabricEnd& end : is_about_its_cable(finding) ? finding.ends : FabricEnds()) {
      const PortReadings& readings = readings_of(sweep, in_sweep.find(end.port));
      if (has_errors && readings.errors && readings.errors->by_lane.size() > 1) {
        // Only a lane that has nine tenths of the raw errors stands out.
        const std::vector<uint64_t>& lanes = readings.errors->by_lane;
        const auto worst = std::ranges::max_element(lanes);
        if (static_cast<double>(*worst) >
            0.9 * std::accumulate(lanes.begin(), lanes.end(), 0.0, [](double sum, uint64_t count) {
              return sum + static_cast<double>(count);
            }))
          finding.measure(end, "worst_lane", worst - lanes.begin() + 1);
      }
      if (was_down && readings.last_down && readings.last_down->is_known())
        finding.measure(end, "link_down_reason", readings.last_down->text());
      if (readings.module && !readings.module->serial.empty())
        finding.measure(end, "serial", readings.module->serial);
    }
  }
}

}  // namespace rdmakit
