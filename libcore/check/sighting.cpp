#include "check/sighting.hpp"

#include <algorithm>
#include <tuple>

#include "model/counter_reading.hpp"

namespace rdmakit {
namespace {

bool is_rise(const Measurement& measurement) {
  return measurement.counter != nullptr && !measurement.is_total;
}

void add_rises(FaultPart& part, const Measurements& measurements) {
  for (const Measurement& each : measurements) {
    if (!is_rise(each)) continue;
    const auto known = std::ranges::find_if(part.measurements, [&](const KeptMeasurement& kept) {
      return kept.is_rise && kept.name == each.name && kept.at.key() == each.at.key();
    });
    if (known == part.measurements.end()) {
      const auto others = std::ranges::find(part.measurements, false, &KeptMeasurement::is_rise);
      part.measurements.insert(others, {each.at, each.name, each.value, each.limit, true});
    } else {
      const auto sum = static_cast<uint64_t>(known->value.number().value_or(0));
      known->value = sum + std::min(each.count(), all_ones(63) - std::min(sum, all_ones(63)));
    }
  }
}

}  // namespace

void add_sighting(FaultPart& part, const Finding& finding) {
  const bool is_state = finding.rule->closing == Closing::when_right;
  if (is_state || std::tie(finding.severity, finding.weight) >= std::tie(part.severity, part.weight)) {
    auto [evidence, advice] = finding.sentences_with_remarks();
    part.evidence = std::move(evidence);
    part.advice = std::move(advice);
    part.weight = finding.weight;
    part.drains = finding.rule->drains(finding);
    part.members.clear();
    for (const Places* member : finding.all_members()) part.members.push_back(*member);
    std::erase_if(part.measurements, [&](const KeptMeasurement& kept) { return is_state || !kept.is_rise; });
    for (const Measurements* list : {&finding.measurements, &finding.remarks.measurements}) {
      for (const Measurement& each : *list) {
        if (is_state || !is_rise(each))
          part.measurements.push_back({each.at, each.name, each.value, each.limit});
      }
    }
  }
  if (!is_state) add_rises(part, finding.measurements);
  part.severity = std::max(part.severity, finding.severity);
  ++part.sightings;
}

Finding recalled_finding(const FaultPart& part, const Rule& rule) {
  Finding finding(rule, part.severity, part.ends);
  finding.members = part.members;
  for (const KeptMeasurement& each : part.measurements)
    finding.measure(each.at, each.name, each.value, each.limit).measurements.back().is_total = !each.is_rise;
  finding.weight = part.weight;
  finding.is_recalled = true;
  return finding;
}

}  // namespace rdmakit
