#include <algorithm>
#include <cmath>
#include <functional>

#include "base/humanize.hpp"
#include "model/fabric/physical.hpp"
#include "rules/fabric/ber_limits.hpp"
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

std::vector<std::string> brief_signal(const Finding& finding) {
  const auto* readings = finding.detail_if<SignalReadings>();
  if (readings == nullptr) return {};
  std::vector<std::string> clauses;
  for (const SignalReadings::AtEnd& end : readings->ends)
    std::ranges::copy(end.clauses, std::back_inserter(clauses));
  if (readings->excuse != Excuse::none)
    clauses[0] += readings->excuse == Excuse::stopped ? ", from old errors" : ", on a young link";
  return clauses;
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
  return {signal_evidence(finding) + " Since the baseline it has been within that limit.",
          "Nothing, if it was repaired. mlxlink --pc clears the old errors."};
}

constexpr Rule high_ber_rule{
    .name = "high_ber",
    .kind = FindingKind::physical,
    .fires =
        "The bit error rate (BER) after correction is too high. On NDR and faster links, the symbol BER is a "
        "warning above 5e-15 and critical above 1e-14. On HDR it is critical only above 1e-12. The same "
        "limits apply to the effective BER under RS(544,514) without retransmission. Any other effective BER "
        "is a warning above 5e-12, or above 1e-12 on EDR and slower links, and critical above 1e-11. It is "
        "info until the port has counted for 125 minutes, or if it has been within the limit since the "
        "baseline, for long enough to tell.",
    .method =
        "NVIDIA publishes limits only for NDR, and those are applied to XDR too. Its general limit is 1e-12. "
        "Where the mode of correction is not known, the looser limits apply.\n"
        "A BER is the average since the port's physical counters were last cleared, which mlxlink --pc does "
        "and reset does not. So a cable that has just gone bad can still have a good average, and only "
        "bit_errors catches it. ibdiagnet does not say how long a port has counted, so the node's uptime "
        "stands in for that.",
    .matters = "Error correction hides a failing link from the standard counters until it is nearly dead.",
    .advice =
        "Clean and reseat both ends; if errors go on, replace the cable or the modules. The rate is an "
        "average, so after a repair clear it with mlxlink --pc.",
    .word = word_high_ber,
    .brief = brief_signal,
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
        "After 125 minutes, one lane has 100 times the raw errors of the next worst. It is a warning if that "
        "lane's raw bit error rate is 1e-6 or more, and info from 1e-8. A lane that receives 6 dB less light "
        "than any other is info too.",
    .matters = "Error correction still copes, but one fibre, laser or contact has little margin left.",
    .advice =
        "Clean and reseat both ends when no job needs the link; if that lane stays weak, replace the cable.",
    .word = word_weak_lane,
    .brief = brief_signal,
    .groups = {as_background},
    .is_early_sign = true,
    .needs = Needs::bit_errors,
};

Sentences word_weak_light(const Finding& finding) {
  const auto& sender = finding.detail_as<SignalReadings>().sender;
  return {signal_evidence(finding),
          sender ? fmt::format("A laser is fading, so replace the module at {}.", sender->text()) : ""};
}

constexpr Rule weak_light_rule{
    .name = "weak_light",
    .kind = FindingKind::physical,
    .fires = "A lane in use receives or sends less light than its module's own alarm limit.",
    .method =
        "Copper, unused lanes and the unused half of a two-port module are never reported. Two ports may "
        "share a module, so each is asked which lanes are its own. If it does not say, the first four are "
        "assumed.",
    .matters = "Dirt, a bent fibre or a fading laser causes bit errors, and then flaps.",
    .advice =
        "Clean both ends of the fibre, and look for a sharp bend. If the light stays weak, replace the "
        "module that sends it.",
    .word = word_weak_light,
    .brief = brief_signal,
    .is_early_sign = true,
    .needs = Needs::modules,
};

constexpr Rule strong_light_rule{
    .name = "strong_light",
    .kind = FindingKind::physical,
    .fires = "A lane in use receives or sends more light than its module's own alarm limit.",
    .matters = "Too much light blinds the receiver, which then makes bit errors.",
    .advice = "Check that the modules at both ends are of one type and suit the fibre's length.",
    .word = [](const Finding& finding) { return Sentences{signal_evidence(finding)}; },
    .brief = brief_signal,
    .is_early_sign = true,
    .needs = Needs::modules,
};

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
  if (const auto rate = link_.rate(); rate && readings.errors) {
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
  const Sweep* baseline = facts_.evidence.baseline;
  const auto& before =
      baseline != nullptr ? readings_of(*baseline, facts_.earlier(port)).errors : std::nullopt;
  // A file may give no age, but that cannot be more than the node's.
  const auto uptime = port.node()->uptime_seconds;
  const double age = errors.milliseconds > 0 ? errors.seconds()
                     : uptime                ? static_cast<double>(*uptime)
                                             : INFINITY;
  for (const HighRate& high : high_rates_in(errors, readings.fec, rate)) {
    const auto& [name, ber, count, limits] = high;
    const bool has_stopped = before && is_history(errors, *before, high, rate);
    const Excuse excuse = age < seconds_until_settled ? Excuse::too_young
                          : has_stopped               ? Excuse::stopped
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
    if (errors.milliseconds > 0)
      signal_readings_in(finding).ends.back().period = " over " + human_duration(Seconds(errors.seconds()));
  }
}

void LinkSignal::judge_lanes(PortRef port, const BitErrors& errors, const LinkRate& rate) {
  const auto weak = weak_lane_in(errors, rate);
  if (!weak) return;
  add(weak_lane_rule, weak->ber >= LaneLimits::worth_a_warning ? Severity::warning : Severity::info,
      weak->ber, port, {fmt::format("raw_ber_lane_{}", weak->lane), weak->ber, weak->allowed},
      fmt::format("lane {} has a raw BER of {}, over {:g} times that of any other", weak->lane,
                  tiny_number(weak->ber), LaneLimits::far_worse));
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
