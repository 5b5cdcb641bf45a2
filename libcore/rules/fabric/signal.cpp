#include <algorithm>
#include <cmath>
#include <functional>

#include "base/humanize.hpp"
#include "model/fabric/physical.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {

// What a port's physical layer knows before the standard counters do: bit error rates and light.
namespace {

/// Why a high rate is only info.
enum class Excuse { none, too_young, stopped };

struct SignalReadings {
  struct AtEnd {
    Place place;
    std::string period;  ///< " over 3.5 h".
    std::vector<std::string> clauses;
  };

  std::vector<AtEnd> ends;
  Excuse excuse = Excuse::none;
  std::optional<Place> sender;  ///< The first end at which it is about the light that is sent.
};

std::string signal_evidence(const Finding& finding) {
  std::vector<std::string> sentences;
  for (const SignalReadings::AtEnd& end : finding.detail_as<SignalReadings>().ends)
    sentences.push_back(fmt::format("At {}{}, {}.", side_text(finding.ends, end.place), end.period,
                                    join(end.clauses, ", and ")));
  return join(sentences, " ");
}

constexpr const char* check_later = "Nothing yet. Check again later.";

Sentences word_high_ber(const Finding& finding) {
  if (finding.has_members()) {
    return {
        fmt::format("A high bit error rate, from errors that have stopped or are too recent to judge, on {}.",
                    counted(finding.member_count(), "link")),
        check_later};
  }
  const Excuse excuse = finding.detail_as<SignalReadings>().excuse;
  if (excuse == Excuse::too_young)
    return {signal_evidence(finding) + " The limits hold only after 125 minutes.", check_later};
  if (excuse == Excuse::none) return {signal_evidence(finding)};
  return {signal_evidence(finding) + " No error has come since the baseline.",
          "Nothing, if it was repaired. mlxlink --pc clears the old errors."};
}

constexpr Rule high_ber_rule{
    .name = "high_ber",
    .kind = FindingKind::physical,
    .fires =
        "With --phy: the bit error rate (BER) after correction is above NVIDIA's limits. On HDR and faster "
        "links, the symbol BER is a warning above 5e-15 and critical above 1e-14. The same limits apply to "
        "the effective BER under RS(544,514) without retransmission. Any other effective BER is a warning "
        "above 5e-12 and critical above 1e-11. It is info until the port has counted for 125 minutes, or if "
        "no error has come since the baseline although five were expected at that rate.",
    .matters = "Error correction hides a failing link from the standard counters until it is nearly dead.",
    .advice =
        "Clean and reseat both ends; if errors go on, replace the cable or the modules. The rate is an "
        "average, so after a repair clear it with mlxlink --pc.",
    .word = word_high_ber,
    .groups = {as_background},
    .closing = Closing::after_repair,
};

Sentences word_weak_lane(const Finding& finding) {
  if (!finding.has_members()) return {signal_evidence(finding)};
  return {fmt::format("One lane is weaker than the others, with margin to spare, on {}.",
                      counted(finding.member_count(), "link")),
          check_later};
}

constexpr Rule weak_lane_rule{
    .name = "weak_lane",
    .kind = FindingKind::physical,
    .fires =
        "With --phy: after 125 minutes, one lane has 100 times the raw errors of the next worst. It is a "
        "warning if that lane's raw bit error rate is 1e-6 or more, and info from 1e-8. A lane that receives "
        "6 dB less light than any other is info too.",
    .matters = "Error correction still copes, but one fibre, laser or contact has little margin left.",
    .advice =
        "Clean and reseat both ends when no job needs the link; if that lane stays weak, replace the cable.",
    .word = word_weak_lane,
    .groups = {as_background},
    .is_early_sign = true,
    .needs = Needs::physical_layer,
};

Sentences word_weak_light(const Finding& finding) {
  const auto& sender = finding.detail_as<SignalReadings>().sender;
  return {signal_evidence(finding),
          sender ? fmt::format("A laser is fading, so replace the module at {}.", sender->text()) : ""};
}

constexpr Rule weak_light_rule{
    .name = "weak_light",
    .kind = FindingKind::physical,
    .fires = "With --phy: a lane in use receives or sends less light than its module's own alarm limit.",
    .matters = "Dirt, a bent fibre or a fading laser causes bit errors, and then flaps.",
    .advice =
        "Clean both ends of the fibre, and look for a sharp bend. If the light stays weak, replace the "
        "module that sends it.",
    .word = word_weak_light,
    .is_early_sign = true,
    .needs = Needs::physical_layer,
};

constexpr Rule strong_light_rule{
    .name = "strong_light",
    .kind = FindingKind::physical,
    .fires = "With --phy: a lane in use receives or sends more light than its module's own alarm limit.",
    .matters = "Too much light blinds the receiver, which then makes bit errors.",
    .advice = "Check that the modules at both ends are of one type and suit the fibre's length.",
    .word = [](const Finding& finding) { return Sentences{signal_evidence(finding)}; },
    .is_early_sign = true,
    .needs = Needs::physical_layer,
};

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

std::string light_clause(size_t lane, bool is_sent, double dbm, std::string_view comparison) {
  return fmt::format("lane {} {} {} ({})", lane, is_sent ? "sends" : "receives",
                     dbm == dark_dbm ? "no light" : fmt::format("{:g} dBm", dbm), comparison);
}

/// Collects the findings of one link, one for each rule.
class LinkSignal {
 public:
  LinkSignal(const Facts& facts, const Link& link) : facts_(facts), link_(link) {}

  void judge_end(PortRef port);
  Findings finish() &&;

 private:
  Finding& add(const Rule& rule, Severity severity, double weight, PortRef port, Reading reading,
               std::string clause);
  void judge_rates(PortRef port, const PortReadings& readings, const BitErrors& errors, const LinkRate& rate);
  void judge_lanes(PortRef port, const BitErrors& errors, const LinkRate& rate);
  bool judge_light(PortRef port, const Light& light, bool is_sent);
  void compare_light(PortRef port, const Light& light);

  const Facts& facts_;
  const Link& link_;
  Findings findings_;
};

SignalReadings& signal_readings_in(Finding& finding) {
  return std::any_cast<SignalReadings&>(finding.detail);
}

Finding& LinkSignal::add(const Rule& rule, Severity severity, double weight, PortRef port, Reading reading,
                         std::string clause) {
  const auto known = std::ranges::find(findings_, &rule, &Finding::rule);
  Finding& finding =
      known != findings_.end() ? *known : findings_.emplace_back(rule, severity, facts_.cable_of(link_));
  if (!finding.detail.has_value()) finding.detail = SignalReadings();
  finding.severity = std::max(finding.severity, severity);
  finding.weight = std::max(finding.weight, weight);
  const Place place = facts_.place(port);
  finding.measure(place, std::move(reading.name), std::move(reading.value), std::move(reading.limit));
  auto& ends = signal_readings_in(finding).ends;
  if (ends.empty() || ends.back().place.key() != place.key()) ends.push_back({place});
  ends.back().clauses.push_back(std::move(clause));
  return finding;
}

Findings LinkSignal::finish() && {
  std::ranges::sort(findings_, {}, [](const Finding& finding) {
    return std::ranges::find(signal_family.rules, finding.rule);
  });
  for (Finding& finding : findings_)
    add_cable_remarks(finding, facts_,
                      finding.rule == &high_ber_rule ? CableFault::errors : CableFault::other);
  return std::move(findings_);
}

void LinkSignal::judge_end(PortRef port) {
  if (!facts_.sweep.selected.contains(port)) return;
  const PortReadings& readings = readings_of(facts_.sweep, port);
  if (const auto rate = link_.rate(); rate && readings.errors && readings.errors->milliseconds > 0) {
    judge_rates(port, readings, *readings.errors, *rate);
    judge_lanes(port, *readings.errors, *rate);
  }
  // Without a link there is no light, as on the unused half of a twin module.
  if (!readings.module || port->link_is_down()) return;
  judge_light(port, readings.module->sent, true);
  if (!judge_light(port, readings.module->received, false)) compare_light(port, readings.module->received);
}

void LinkSignal::judge_rates(PortRef port, const PortReadings& readings, const BitErrors& errors,
                             const LinkRate& rate) {
  const double bits_a_second = bits_on_a_lane(errors, rate) * rate.width / errors.seconds();
  const Sweep* baseline = facts_.evidence.baseline;
  const auto& before =
      baseline != nullptr ? readings_of(*baseline, facts_.earlier(port)).errors : std::nullopt;
  const auto judge = [&](std::string_view name, std::optional<BitErrorRate> stated,
                         uint64_t BitErrors::*count, BerLimits limits) {
    const double ber =
        stated ? stated->value() : static_cast<double>(errors.*count) / bits_a_second / errors.seconds();
    if (ber <= limits.warning) return;
    // The average stays high after a repair. A quiet interval proves the repair only if errors were expected
    // in it.
    constexpr double surely_some = 5;
    const bool has_stopped = before && errors.*count > 0 && errors.*count == *before.*count &&
                             ber * bits_a_second * (errors.seconds() - before->seconds()) >= surely_some;
    const Excuse excuse = errors.seconds() < seconds_until_settled ? Excuse::too_young
                          : has_stopped                            ? Excuse::stopped
                                                                   : Excuse::none;
    const bool is_critical = ber > limits.critical;
    const double limit = is_critical ? limits.critical : limits.warning;
    const Severity severity = excuse != Excuse::none ? Severity::info
                              : is_critical          ? Severity::critical
                                                     : Severity::warning;
    Finding& finding =
        add(high_ber_rule, severity, ber, port, {fmt::format("{}_ber", name), ber, limit},
            fmt::format("the {} BER is {} (limit {})", name, tiny_number(ber), tiny_number(limit)));
    signal_readings_in(finding).excuse = finding.severity == Severity::info ? excuse : Excuse::none;
    signal_readings_in(finding).ends.back().period = " over " + human_duration(Seconds(errors.seconds()));
  };
  // The slower speeds may run without correction, and the standard allows them more errors.
  const bool is_pam4 = rate.speed >= LinkSpeed::hdr;
  if (is_pam4) judge("symbol", errors.symbol, &BitErrors::symbol_errors, of_damage);
  const bool has_no_second_chance = is_pam4 && readings.fec && readings.fec->is_kp4_alone();
  judge("effective", errors.effective, &BitErrors::effective_errors,
        has_no_second_chance ? of_damage : of_retransmission);
}

/// The lanes of a healthy link often differ tenfold.
void LinkSignal::judge_lanes(PortRef port, const BitErrors& errors, const LinkRate& rate) {
  constexpr double far_worse = 100;
  constexpr double worth_a_note = 1e-8;
  constexpr double worth_a_warning = 1e-6;
  if (errors.by_lane.size() < 2 || errors.seconds() < seconds_until_settled) return;
  std::vector<uint64_t> counts = errors.by_lane;
  std::ranges::sort(counts, std::greater());
  const double ber = static_cast<double>(counts[0]) / bits_on_a_lane(errors, rate);
  const double allowed = far_worse * static_cast<double>(counts[1]);
  if (ber < worth_a_note || static_cast<double>(counts[0]) < allowed) return;
  const auto lane = std::ranges::max_element(errors.by_lane) - errors.by_lane.begin() + 1;
  add(weak_lane_rule, ber >= worth_a_warning ? Severity::warning : Severity::info, ber, port,
      {fmt::format("raw_ber_lane_{}", lane), ber, allowed / bits_on_a_lane(errors, rate)},
      fmt::format("lane {} has a raw BER of {}, over {:g} times that of any other", lane, tiny_number(ber),
                  far_worse));
}

/// Returns whether any lane is outside the limits.
bool LinkSignal::judge_light(PortRef port, const Light& light, bool is_sent) {
  bool is_outside = false;
  for (size_t lane = 1; light.limits && lane <= light.dbm.size(); ++lane) {
    const double dbm = light.dbm[lane - 1];
    const auto [low, high] = *light.limits;
    // If the link's width is not known, a dark lane may be one that it does not use.
    if ((dbm >= low && dbm <= high) || (dbm == dark_dbm && !port->rate)) continue;
    is_outside = true;
    // A lane's error rate outranks these.
    constexpr double below_any_rate = 1e-30;
    const double limit = dbm < low ? low : high;
    Finding& finding =
        add(dbm < low ? weak_light_rule : strong_light_rule, Severity::warning,
            std::abs(dbm - limit) * below_any_rate, port,
            {fmt::format("{}_dbm_lane_{}", is_sent ? "tx" : "rx", lane), dbm, limit},
            light_clause(lane, is_sent, dbm, fmt::format("the module's limit is {:g}", limit)));
    if (auto& sender = signal_readings_in(finding).sender; is_sent && !sender) sender = facts_.place(port);
  }
  return is_outside;
}

void LinkSignal::compare_light(PortRef port, const Light& light) {
  constexpr double far_darker_db = 6;
  std::vector<double> levels = light.dbm;
  std::ranges::sort(levels);
  if (levels.size() < 2 || !port->rate || levels[1] - levels[0] < far_darker_db) return;
  const auto lane = static_cast<size_t>(std::ranges::min_element(light.dbm) - light.dbm.begin()) + 1;
  add(weak_lane_rule, Severity::info, 0, port,
      {fmt::format("rx_dbm_lane_{}", lane), levels[0], to_hundredths(levels[1] - far_darker_db)},
      light_clause(lane, false, levels[0], "far less than the others"));
}

Findings find_signal_faults(const Facts& facts) {
  if (!facts.sweep.physical) return {};
  Findings findings;
  for (const Link& link : facts.links) {
    LinkSignal signal(facts, link);
    for (const PortRef end : link.ends()) signal.judge_end(end);
    append(findings, std::move(signal).finish());
  }
  return findings;
}

}  // namespace

const FabricFamily signal_family{{&high_ber_rule, &weak_lane_rule, &weak_light_rule, &strong_light_rule},
                                 find_signal_faults};

}  // namespace rdmakit
