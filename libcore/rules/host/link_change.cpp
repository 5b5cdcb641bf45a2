#include "rules/host/link_change.hpp"

#include <initializer_list>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "rules/grading.hpp"

namespace rdmakit {

std::optional<uint64_t> LinkChange::rise_of(const EthernetKey& key) const {
  const auto change = delta[key];
  return change && !change->is_total ? std::optional(change->count) : std::nullopt;
}

Measurements LinkChange::rises_of(std::initializer_list<EthernetKey> keys) const {
  Measurements rises;
  for (const EthernetKey& key : keys) {
    if (rise_of(key).value_or(0) == 0) continue;
    const CounterInfo& info = describe(key.counter).info;
    rises.push_back({.at = place_,
                     .name = std::string(info.name),
                     .value = rise_of(key),
                     .counter = &info,
                     .is_lower_bound = !delta[key].value_or(Change()).exact(),
                     .seconds = facts_.seconds_since(*interval.then, info.name)});
  }
  return rises;
}

Finding LinkChange::finding(const Rule& rule, Severity severity, const Measurements& rises,
                            std::vector<Reading> readings) const {
  readings.push_back({"netdev", link.netdev});
  readings.push_back({"seconds", rises.empty() ? seconds : rises[0].seconds});
  Finding found = finding_at(rule, severity, place_, std::move(readings));
  found.measurements.insert(found.measurements.begin(), rises.begin(), rises.end());
  found.weight = found.measurements.front().real();
  return found;
}

std::string netdev_of(const Finding& finding) {
  return finding.measured("netdev").value.text();
}

std::string link_period(const Finding& finding) {
  const auto seconds = finding.measured("seconds").value.number();
  return seconds ? "the last " + human_duration(Seconds(*seconds)) : "the time since the last check";
}

std::string link_rises(const Finding& finding) {
  std::vector<std::string> rises;
  for (const Measurement& each : finding.measurements) {
    if (each.counter != nullptr) rises.push_back(count_text(each));
  }
  return fmt::format("On {}, {} in {}.", netdev_of(finding), join(rises, ", "), link_period(finding));
}

}  // namespace rdmakit
