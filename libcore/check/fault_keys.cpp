#include "check/fault_keys.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

std::string key_of_place(std::string_view scope, const Place& place) {
  // The functions of one adapter may share a GUID.
  if (place.names().seen_from == Place::SeenFrom::host) return fmt::format("{}|{}", scope, place.text());
  return fmt::format("{}|{}/{}", scope, guid_text(place.guid()).value_or(place.name()),
                     place.port().value_or(0));
}

bool is_about_a_link(const Rule& rule, const Places& ends) {
  using enum FindingKind;
  const bool has_other_remedy = rule.kind == subnet_manager || rule.kind == routing ||
                                rule.kind == congestion || rule.kind == environment;
  return !rule.stands_alone && !has_other_remedy && !ends.empty() && ends[0].port();
}

}  // namespace

const Rule* rule_named(const Rules& rules, std::string_view name) {
  const auto found = std::ranges::find(rules, name, &Rule::name);
  return found != rules.end() ? *found : nullptr;
}

std::vector<std::string> finding_keys(std::string_view rule, const Places& ends) {
  std::vector<std::string> keys;
  keys.reserve(ends.size());
  for (const Place& end : ends) keys.push_back(key_of_place(rule, end));
  if (ends.empty()) keys.emplace_back(rule);
  return keys;
}

std::vector<std::string> fault_keys(const Rule& rule, const Places& ends) {
  return finding_keys(is_about_a_link(rule, ends) ? "" : rule.name, ends);
}

}  // namespace rdmakit
