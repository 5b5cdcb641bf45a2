#include "store/fleet/host_snapshot.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "store/fault_json.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::pair<const char*, std::string Neighbour::*>, 5> neighbour_members{{
    {"netdev", &Neighbour::netdev},
    {"chassis", &Neighbour::chassis},
    {"name", &Neighbour::name},
    {"port", &Neighbour::port},
    {"description", &Neighbour::description},
}};

void write_settings(JsonWriter& json, std::span<const Setting> table, const SettingValues& values) {
  json.key("settings").object([&] {
    for (size_t row = 0; row < table.size(); ++row) {
      if (!values[row].empty()) json.member(table[row].name, typed_value(table[row], values[row]));
    }
  });
}

void write_port_counters(JsonWriter& json, const HostPort& port) {
  for (const CounterGroup group : counter_groups) {
    if (std::ranges::count(port.counters, group, &Counter::group) == 0) continue;
    json.key(directory_of(group)).object([&] {
      for (const Counter& counter : port.counters) {
        if (counter.group == group) json.member(counter.name, counter.value);
      }
    });
  }
  if (!port.ethernet) return;
  const EthernetLink sum = port.ethernet->combined();
  json.key("ethernet").object([&] {
    for (const EthernetSample::Entry& counter : sum.totals.entries()) {
      if (counter.known) json.member(to_string(counter.key), counter.value);
    }
  });
}

void write_fleet_port(JsonWriter& json, const FleetPort& port) {
  json.members({{"device", port.device}, {"port", port.number}});
  write_settings(json, port_settings(), port.settings);
  json.key("links").values(port.links);
  json.key("neighbours").objects(port.neighbours, [&](const Neighbour& neighbour) {
    for (const auto& [key, member] : neighbour_members) json.member(key, text_or_absent(neighbour.*member));
  });
}

void write_own_finding(JsonWriter& json, const OwnFinding& finding) {
  json.members({{"rule", finding.rule},
                {"kind", finding.kind},
                {"severity", to_string(finding.severity)},
                {"status", finding.status ? Value(to_string(*finding.status)) : Value()},
                {"drains", finding.drains},
                {"device", text_or_absent(finding.device)},
                {"port", finding.port},
                {"since", finding.seen ? Value(to_rfc3339(finding.seen->from)) : Value()},
                {"last_seen", finding.seen ? Value(to_rfc3339(finding.seen->until)) : Value()},
                {"acknowledged", finding.acknowledged},
                {"evidence", finding.evidence},
                {"advice", finding.advice},
                {"weight", finding.weight}});
  json.key("measurements").objects(finding.measurements, [&](const NamedValue& each) {
    json.members({{"name", each.first}, {"value", each.second}});
  });
}

/// A later release may know settings that this one does not.
void parse_settings(const Json& object, std::span<const Setting> table, SettingValues& values) {
  const Json& settings = required_member(object, "settings");
  if (!settings.is_object()) throw UsageError("\"settings\" is not an object");
  for (const auto& [name, value] : settings.get_ref<const Json::object_t&>()) {
    if (const size_t row = setting_index(table, name); row < table.size())
      values[row] = value_of_json(value).text();
  }
}

FleetPort parse_fleet_port(const Json& row) {
  FleetPort port{required_text(row, "device"),
                 static_cast<unsigned>(as_unsigned(required_member(row, "port"), "port", all_ones(32)))};
  parse_settings(row, port_settings(), port.settings);
  for (const Json& link : optional_array(row, "links")) port.links.push_back(as_text(link, "links"));
  for (const Json& saved : optional_array(row, "neighbours")) {
    Neighbour& neighbour = port.neighbours.emplace_back();
    for (const auto& [key, member] : neighbour_members) neighbour.*member = optional_text(saved, key);
    if (neighbour.title().empty()) throw UsageError("a neighbour has neither a name nor a chassis");
  }
  return port;
}

template <class Enum>
Enum parse_enumerator(const Json& row, const char* key, const auto& names) {
  const std::string& name = required_text(row, key);
  const auto known = enumerator_named<Enum>(names, name);
  if (!known) throw UsageError("\"{}\" cannot be {}", key, excerpt(name));
  return *known;
}

OwnFinding parse_own_finding(const Json& row) {
  OwnFinding finding{.rule = required_text(row, "rule"),
                     .kind = optional_text(row, "kind"),
                     .severity = parse_enumerator<Severity>(row, "severity", severity_names),
                     .drains = is_flag_set(row, "drains"),
                     .device = optional_text(row, "device"),
                     .evidence = optional_text(row, "evidence"),
                     .advice = optional_text(row, "advice")};
  if (optional_member(row, "status") != nullptr)
    finding.status = parse_enumerator<FaultStatus>(row, "status", fault_status_names);
  finding.port = optional_unsigned<unsigned>(row, "port");
  if (optional_member(row, "since") != nullptr)
    finding.seen = TimeSpan{required_time(row, "since"), required_time(row, "last_seen")};
  if (const Json* reason = optional_member(row, "acknowledged"))
    finding.acknowledged = as_text(*reason, "acknowledged");
  if (const Json* weight = optional_member(row, "weight"))
    finding.weight = static_cast<double>(value_of_json(*weight).number().value_or(0));
  for (const Json& each : optional_array(row, "measurements")) {
    const Json* value = optional_member(each, "value");
    finding.measurements.emplace_back(optional_text(each, "name"),
                                      value != nullptr ? value_of_json(*value) : Value());
  }
  return finding;
}

void require_known_snapshot(const Json& object) {
  if (optional_text(object, "snapshot") != "host")
    throw UsageError("this JSON is not the output of 'rdmastat snapshot'");
  for (const char* key : {"version", "schema"}) {
    if (const uint64_t version = required_unsigned(object, key); version > host_snapshot_version)
      throw UsageError("the snapshot has {} {}, and this release reads up to {}; upgrade rdmastat here", key,
                       version, host_snapshot_version);
  }
}

}  // namespace

void write_host_snapshot(JsonWriter& json, const FleetHost& host, const HostSnapshot& reading) {
  json.members({{"snapshot", "host"}, {"version", host_snapshot_version}, {"boot_id", reading.boot_id}});
  write_settings(json, host_settings(), host.settings);
  json.key("ports").objects(host.ports, [&](const FleetPort& port) { write_fleet_port(json, port); });
  json.key("findings").objects(host.findings, [&](const OwnFinding& each) { write_own_finding(json, each); });
  // They are most of the line, and come last so that a reader which has no use for them can stop here.
  json.key("counters").object([&] {
    for (const HostPort* port : all_ports(reading)) {
      if (host.find_port(port->device, port->number) != nullptr)
        json.key(port->label()).object([&] { write_port_counters(json, *port); });
    }
  });
}

FleetHost parse_host_snapshot(std::string_view line) {
  static const std::vector<std::string> members{"schema",  "host",     "time",  "problems", "snapshot",
                                                "version", "settings", "ports", "findings"};
  const Json object = parse_members(line, members);
  require_known_snapshot(object);
  FleetHost host{optional_text(object, "host"), required_time(object, "time")};
  parse_settings(object, host_settings(), host.settings);
  required_member(object, "ports");
  const Json::array_t& ports = optional_array(object, "ports");
  if (ports.size() > most_ports_of_a_host)
    throw UsageError("the host has more ports than the limit of {}", with_commas(most_ports_of_a_host));
  std::ranges::transform(ports, std::back_inserter(host.ports), parse_fleet_port);
  std::ranges::transform(optional_array(object, "findings"), std::back_inserter(host.findings),
                         parse_own_finding);
  for (const Json& problem : optional_array(object, "problems"))
    host.problems.push_back({optional_text(problem, "error")});
  return host;
}

}  // namespace rdmakit
