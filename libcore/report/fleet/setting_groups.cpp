#include "report/fleet/setting_groups.hpp"

#include <algorithm>
#include <map>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using HostsByValue = std::map<std::string, std::vector<std::string>>;

/// A host's value is that of all its ports, unless the setting is the host's own.
HostsByValue hosts_by_value(const HostType& type, size_t setting, bool is_of_ports) {
  HostsByValue groups;
  for (const HostType::Member& member : type.members) {
    std::vector<std::string_view> values;
    if (!is_of_ports) values.emplace_back(member.host->settings[setting]);
    for (const FleetPort* port : member.ports) {
      if (is_of_ports && port != nullptr) values.emplace_back(port->settings[setting]);
    }
    std::erase(values, "");
    if (!values.empty()) groups[joined_values(values)].emplace_back(member.host->short_name());
  }
  return groups;
}

void add_groups(TextTable& table, const Setting& setting, const HostsByValue& groups) {
  std::vector<std::pair<std::string, std::vector<std::string>>> largest_first(groups.begin(), groups.end());
  std::ranges::stable_sort(largest_first, std::greater(),
                           [](const auto& group) { return group.second.size(); });
  for (const auto& [value, hosts] : largest_first) {
    const bool is_first = &value == &largest_first[0].first;
    table.rows.push_back({{is_first ? std::string(setting.name) : ""},
                          {value, is_first ? Tone::plain : Tone::strong},
                          {with_commas(hosts.size())},
                          {groups.size() > 1 ? short_hostlist(hosts) : ""}});
  }
}

}  // namespace

std::vector<Section> setting_sections(const FleetFacts& facts) {
  std::vector<Section> sections;
  for (const HostType& type : facts.types) {
    if (type.members.size() < 2) continue;
    TextTable differing{{"Setting", "Value", "Hosts", "Which"}};
    TextTable agreed = differing;
    for (const bool is_of_ports : {false, true}) {
      const std::span<const Setting> settings = is_of_ports ? port_settings() : host_settings();
      for (size_t index = 0; index < settings.size(); ++index) {
        if (settings[index].sameness != Sameness::equal && settings[index].sameness != Sameness::hardware)
          continue;
        const HostsByValue groups = hosts_by_value(type, index, is_of_ports);
        add_groups(groups.size() > 1 ? differing : agreed, settings[index], groups);
      }
    }
    sections.push_back(
        {.title = "Settings of " + short_hostlist(hosts_of_type(type)),
         .lead = differing.rows.empty()
                     ? "These hosts agree on all of these."
                     : "Those that differ come first. The findings say which differences matter.",
         .tables = {differing, agreed}});
  }
  return sections;
}

}  // namespace rdmakit
