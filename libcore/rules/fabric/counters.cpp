#include "rules/fabric/counters.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "rules/fabric/sentences.hpp"
#include "rules/grading.hpp"

namespace rdmakit {
namespace {

Severity grade_of(const CounterRise& rise) {
  // A counter that has stuck may have done so at once.
  const auto seconds = rise.change.stuck      ? std::nullopt
                       : rise.change.is_total ? seconds_since_boot(rise)
                                              : rise.seconds;
  return grade_rise(rise.info(), {rise.change.count, rise.change.is_total, seconds});
}

// A link's training, or one touch of its cable, leaves as many.
constexpr uint64_t few_errors = 10;

/// A small total on a port that has been at work for long is wear, not a fault.
bool is_rare(const Facts& facts, const CounterRise& rise) {
  constexpr double worst_allowed_per_bit = 1e-12;
  if (!rise.change.is_total || rise.change.stuck || rise.counter == PortCounter::link_integrity_errors)
    return false;
  if (rise.change.count < few_errors || is_a_trickle({rise.change.count, true, seconds_since_boot(rise)}))
    return true;
  if (rise.change.count >= many_errors) return false;
  const auto bits = bits_behind(facts, rise);
  constexpr uint64_t day = 86'400;
  return (bits && static_cast<double>(rise.change.count) / *bits <= worst_allowed_per_bit) ||
         rise.port.node()->uptime_seconds >= day;
}

CounterVerdict verdict_by_grade(const Facts& facts, const CounterRise& rise, const Rule* rule) {
  if (!is_fault(rise.info().symptom)) return {rule};
  const uint64_t fewest = rise.info().symptom == Symptom::discard ? few_errors : 1;
  const Severity lately =
      rise.during_read >= fewest ? grade_rise(rise.info(), {rise.during_read}) : Severity::info;
  const Severity severity = std::max(lately, is_rare(facts, rise) ? Severity::info : grade_of(rise));
  if (severity == Severity::info && rise.change.is_total) return {rule, severity, many_errors};
  return {rule, severity,
          severity == Severity::critical && rise.change.count >= many_errors ? many_errors : 0};
}

/// Nothing if it is within its threshold, or of another family.
std::optional<CounterVerdict> judge_rise(const Facts& facts, const CounterRules& rules, const LinkRises& on,
                                         const CounterRise& rise) {
  const Rule* rule = rules.rule_for(rise.counter);
  if (rule == nullptr) return std::nullopt;
  const Threshold& threshold = facts.evidence.thresholds[rise.counter];
  Value allowed = threshold.allowed_in(seconds_since_boot(rise));
  if (!rise.change.is_total || rise.change.count <= allowed.number())
    allowed = threshold.allowed_in(rise.seconds);
  if (!allowed.absent()) {
    if (rise.change.count <= allowed.number()) return std::nullopt;
    return CounterVerdict{rule, std::max(Severity::warning, grade_of(rise)), allowed};
  }
  auto verdict = rules.by_default != nullptr ? rules.by_default(facts, on, rise) : std::nullopt;
  if (!verdict) verdict = verdict_by_grade(facts, rise, rule);
  // A rate cannot be applied to a total of unknown age.
  if (threshold.per_second) verdict->severity = Severity::info;
  return verdict;
}

void add_rise(const Facts& facts, const CounterRise& rise, const CounterVerdict& verdict, Finding& finding) {
  finding.severity = std::max(finding.severity, verdict.severity);
  finding.weight = std::max(finding.weight, static_cast<double>(rise.change.count));
  const bool needs_rate =
      rise.info().symptom == Symptom::physical || facts.evidence.thresholds[rise.counter].per_second;
  finding.measurements.push_back(
      {facts.place(rise.port), std::string(rise.info().name), rise.change.count, verdict.limit, &rise.info(),
       rise.change.is_total, !rise.change.exact(),
       needs_rate && rise.change.is_total ? seconds_since_boot(rise) : rise.seconds});
  if (rise.during_read > 0) finding.measure(facts.place(rise.port), "rose_during_read", rise.during_read);
  if (const Sending sending = facts.stalls().sending(rise.port);
      rise.counter == PortCounter::xmit_wait && sending.share_is_known && sending.is_stalled)
    finding.measure(facts.place(rise.port), "stalled_share", sending.stalled);
}

std::string bit_error_rate_text(const Measurement& rate) {
  return fmt::format("bit error rate {} {:.0e}", rate.is_lower_bound ? "at least" : "about", rate.real());
}

std::string during_read_text(const Measurement& rise) {
  return fmt::format("{} of them during the run", with_commas(rise.count()));
}

std::string end_evidence(const Finding& finding, const Place& port) {
  std::vector<std::string> counts;
  bool on_receipt = true;
  for (const Measurement* each : finding.all_measurements()) {
    if (each->at.key() != port.key()) continue;
    if (each->counter != nullptr) {
      counts.push_back(count_and_rate_text(*each));
      on_receipt = on_receipt && each->counter->symptom == Symptom::physical;
    } else if (each->name == "stalled_share") {
      counts.push_back(fmt::format("stalled {} of the time", share_text(*each)));
    } else if (each->name == "bit_error_rate") {
      counts.push_back(bit_error_rate_text(*each));
    } else if (each->name == "rose_during_read") {
      counts.push_back(during_read_text(*each));
    }
  }
  std::string where = "At " + port.text();
  const Places& ends = finding.ends;
  if (ends.size() == 2 && ends[0].guid() != ends[1].guid() && !finding.has_members()) {
    const Place& sender = ends[ends[0].key() == port.key() ? 1 : 0];
    where = on_receipt
                ? fmt::format("From {} to {}", short_end_text(sender, port), short_end_text(port, sender))
                : "At " + short_end_text(port, sender);
  }
  return fmt::format("{}: {}.", where, join(counts, ", "));
}

}  // namespace

Findings judge_counters(const Facts& facts, const FabricFamily& family, const CounterRules& rules) {
  const auto position = [&](const Finding& finding) { return std::ranges::find(family.rules, finding.rule); };
  Findings findings;
  findings.reserve(facts.rises().size());
  for (const LinkRises& on : facts.rises()) {
    const auto first = std::ssize(findings);
    for (const CounterRise& rise : on.rises) {
      const auto verdict = judge_rise(facts, rules, on, rise);
      if (!verdict) continue;
      const auto known =
          std::ranges::find(findings.begin() + first, findings.end(), verdict->rule, &Finding::rule);
      add_rise(facts, rise, *verdict,
               known != findings.end()
                   ? *known
                   : findings.emplace_back(*verdict->rule, Severity::info, facts.cable_of(on.link)));
    }
    const std::span own(findings.begin() + first, findings.end());
    std::ranges::sort(own, {}, position);
    for (Finding& finding : own) {
      if (rules.complete != nullptr) rules.complete(facts, on, finding);
    }
  }
  return findings;
}

Severity grade_flaps(const Facts& facts, const LinkRises& on) {
  const auto has_counted = [&](PortRef end) {
    return end && facts.sweep.sample(end)[PortCounter::link_downed] > 0U;
  };
  if (on.downs.is_total && has_counted(on.link.near) && has_counted(on.link.far)) return Severity::warning;
  return grade_rise(describe(PortCounter::link_downed).info, {on.downs.flaps, on.downs.is_total});
}

std::string counters_evidence(const Finding& finding) {
  // Echoes that were joined to the damage are from other cables.
  const bool is_about_echoes = finding.rule->follows_from(Cause::damage);
  std::set<Place::Key> told;
  std::vector<std::string> sentences;
  for (const Measurement* each : finding.all_measurements()) {
    if (each->counter == nullptr || (each->counter->symptom == Symptom::echo && !is_about_echoes)) continue;
    if (told.insert(each->at.key()).second) sentences.push_back(end_evidence(finding, each->at));
  }
  return join(sentences, " ");
}

std::vector<std::string> brief_counts(const Finding& finding) {
  const Measurements& all = finding.measurements;
  std::vector<const Measurement*> counts;
  for (const Measurement& each : all) {
    if (find_port_counter(each.name)) counts.push_back(&each);
  }
  std::ranges::stable_sort(counts, std::greater(), &Measurement::count);
  std::set<std::string_view> told;
  std::vector<std::string> texts;
  for (const Measurement* each : counts) {
    if (!told.insert(each->name).second) continue;
    // The closing line gives the time of a rise.
    texts.push_back(each->is_total ? count_and_rate_text(*each) : count_text(*each));
    if (each != &all.back() && each[1].name == "rose_during_read")
      texts.back() = count_text(*each) + ", " + during_read_text(each[1]);
  }
  if (const Measurement& rate = finding.measured("bit_error_rate"); !rate.value.absent())
    texts.push_back(bit_error_rate_text(rate));
  return texts;
}

const Measurement& largest_count(const Finding& finding) {
  return *std::ranges::max(finding.all_measurements(), {}, [](const Measurement* each) {
    return std::pair(each->counter != nullptr && each->counter->symptom != Symptom::echo,
                     each->value.number());
  });
}

std::string summary_of(const Finding& finding, std::string_view what) {
  if (!finding.ends.empty()) return fmt::format("{}. {}", what, counters_evidence(finding));
  return fmt::format("{} on {}; the highest count is {}.", what, counted(finding.member_count(), "link"),
                     count_and_rate_text(largest_count(finding)));
}

Sentences word_counts(const Finding& finding) {
  const std::string watch = "Nothing yet. See with -i, --since or --state whether it goes on rising.";
  if (finding.ends.empty()) return {summary_of(finding, "A few old drops"), watch};
  return {counters_evidence(finding),
          finding.is_harmless() ? watch : std::string(largest_count(finding).counter->advice)};
}

Sentences word_harmless_counts(const Finding& finding, std::string_view what) {
  return finding.is_harmless() ? Sentences{summary_of(finding, what)} : word_counts(finding);
}

}  // namespace rdmakit
