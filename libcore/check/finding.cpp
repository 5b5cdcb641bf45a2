#include "check/finding.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

void collect_measurements(const Finding& finding, std::vector<const Measurement*>& all) {
  for (const Measurement& each : finding.measurements) all.push_back(&each);
  for (const Finding& part : finding.parts) collect_measurements(part, all);
}

const Measurement* find_measurement(const Finding& finding, std::string_view name) {
  const auto own = std::ranges::find(finding.measurements, name, &Measurement::name);
  if (own != finding.measurements.end()) return &*own;
  for (const Finding& part : finding.parts) {
    if (const Measurement* found = find_measurement(part, name)) return found;
  }
  return nullptr;
}

void collect_members(const Finding& finding, std::vector<const Places*>& all) {
  for (const Places& member : finding.members) all.push_back(&member);
  for (const Finding& part : finding.parts) {
    if (part.role == Role::member)
      part.has_members() ? collect_members(part, all) : all.push_back(&part.ends);
  }
}

}  // namespace

std::string_view to_string(Trend trend) {
  constexpr std::array<std::string_view, 3> names{"better", "steady", "worse"};
  return names[static_cast<size_t>(trend)];
}

Finding& Finding::measure(const Place& at, std::string name, Value value, Value limit) {
  measurements.push_back({at, std::move(name), std::move(value), std::move(limit)});
  return *this;
}

void Finding::nest(Finding&& other, Role as) {
  parts.emplace_back(std::move(other)).role = as;
}

Sentences Finding::sentences() const {
  if (is_recalled) {
    const std::string links =
        is_group ? fmt::format(" In all, {} of this host.", counted(member_count(), "link")) : "";
    return {part->evidence + links, part->advice};
  }
  Sentences worded = rule->word(*this);
  if (worded.advice.empty()) worded.advice = rule->advice;
  return worded;
}

Sentences Finding::sentences_with_remarks() const {
  Sentences worded = sentences();
  for (const std::string& remark : remarks.sentences) worded.evidence += " " + remark;
  return worded;
}

std::vector<const Measurement*> Finding::all_measurements() const {
  std::vector<const Measurement*> all;
  collect_measurements(*this, all);
  return all;
}

const Measurement& Finding::measured(std::string_view name) const {
  static const Measurement blank;
  const Measurement* found = find_measurement(*this, name);
  return found != nullptr ? *found : blank;
}

std::vector<const Places*> Finding::all_members() const {
  std::vector<const Places*> all;
  collect_members(*this, all);
  return all;
}

bool Finding::has_members() const {
  return !members.empty() || std::ranges::find(parts, Role::member, &Finding::role) != parts.end();
}

Places Finding::first_ends_of_members() const {
  Places firsts;
  for (const Places* member : all_members()) {
    if (!member->empty()) firsts.push_back(member->front());
  }
  return firsts;
}

std::vector<std::string> Finding::hosts() const {
  std::vector<const Places*> all = all_members();
  all.push_back(&ends);
  return hosts_among(all);
}

std::vector<std::string> hosts_among(const std::vector<const Places*>& all) {
  std::unordered_set<std::string_view> distinct;
  for (const Places* places : all) {
    for (const Place& place : *places) {
      if (!place.host().empty()) distinct.insert(place.host());
    }
  }
  std::vector<std::string> sorted(distinct.begin(), distinct.end());
  std::ranges::sort(sorted, natural_less);
  return sorted;
}

Finding finding_at(const Rule& rule, Severity severity, const Place& place, std::vector<Reading> readings) {
  Finding finding(rule, severity, {place});
  for (Reading& each : readings)
    finding.measure(place, std::move(each.name), std::move(each.value), std::move(each.limit));
  return finding;
}

void append(Findings& findings, Findings more) {
  findings.insert(findings.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace rdmakit
