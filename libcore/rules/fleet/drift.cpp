// Settings that are not the same on all hosts of a type.
#include <algorithm>
#include <map>
#include <set>

#include "check/group.hpp"
#include "rules/fleet/common.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

struct Drift {
  const OddHost* odd = nullptr;
  std::string value;
  std::string usual;
  std::vector<std::string> ports;  ///< Their names, unless they are all that the host has.
  bool harms = false;
};

size_t peers_of(const std::vector<const Finding*>& findings) {
  std::map<const HostType*, size_t> by_type;
  for (const Finding* each : findings) {
    const OddHost& odd = *each->detail_as<Drift>().odd;
    by_type[odd.type] = std::max(by_type[odd.type], odd.peers);
  }
  size_t sum = 0;
  for (const auto& [type, peers] : by_type) sum += peers;
  return sum;
}

/// " on mlx5_1", if that holds for all.
std::string ports_phrase(const std::vector<const Finding*>& findings) {
  constexpr size_t most_named = 4;
  const std::vector<std::string>& ports = findings[0]->detail_as<Drift>().ports;
  const auto has_the_same = [&](const Finding* each) { return each->detail_as<Drift>().ports == ports; };
  if (!std::ranges::all_of(findings, has_the_same)) return " on some ports";
  return ports.empty() ? "" : " on " + some_of(ports, most_named);
}

/// The name by itself does not tell an operator which adapter it is.
std::string renaming_text(const OddHost& odd, size_t peers) {
  constexpr size_t most_named = 3;
  std::vector<std::string> sentences;
  for (const auto& [port, value, usual] : odd.differences) {
    const auto phrase = [own = port](std::string_view setting, std::string_view before,
                                     std::string_view after = "") {
      return own->setting(setting).empty() ? "" : fmt::format("{}{}{}", before, own->setting(setting), after);
    };
    sentences.push_back(fmt::format("{} is {}{}{}, which {} {}.", value,
                                    port->setting("netdev").empty() ? "the adapter" : port->setting("netdev"),
                                    phrase("slot", " at "), phrase("gbps", " with ", " Gb/s"),
                                    peers == 1 ? "the other calls" : with_commas(peers) + " others call",
                                    usual));
  }
  std::ranges::sort(sentences, natural_less);
  if (sentences.size() > most_named) {
    sentences.resize(most_named);
    sentences.push_back(fmt::format("In all, {} differ.", counted(odd.differences.size(), "name")));
  }
  return join(sentences, " ");
}

Sentences word_odd_setting(const Finding& finding) {
  const Drift& drift = finding.detail_as<Drift>();
  const Setting& setting = *drift.odd->setting;
  const std::vector<const Finding*> all = findings_of_hosts(finding);
  std::set<std::string_view> values;
  for (const Finding* each : all) values.insert(each->detail_as<Drift>().value);
  const std::string what =
      setting.name == "device" && values.size() == 1
          ? renaming_text(*drift.odd, peers_of(all))
          : fmt::format("{} {}{}{}; {} {}.", setting.label, drift.value, ports_phrase(all),
                        values.size() > 1
                            ? fmt::format(", or one of {}", counted(values.size() - 1, "other value"))
                            : "",
                        others_have(peers_of(all)), drift.usual);
  return {fmt::format("{}: {}{}", hosts_text(finding.hosts()), what,
                      drift.harms ? switch_ports_sentence(finding) : ""),
          std::string(setting.advice)};
}

std::string drift_key(const Finding& finding) {
  return fmt::format("{} {}", to_string(finding.severity), finding.detail_as<Drift>().odd->setting->name);
}

constexpr Rule odd_setting_rule{
    .name = "odd_setting",
    .kind = FindingKind::drift,
    .fires =
        "A few hosts have a setting that differs from that of their type. At least three times as many must "
        "agree, "
        "or twice as many against one or two. It is a warning if the difference breaks or slows jobs, and "
        "otherwise info.",
    .method =
        "Hosts are of one type if they are the same product, and have the same cards in the same PCI slots. "
        "An adapter is compared with those in its slot, whatever it is called, and a card that is not in its "
        "usual slot is matched by its model. A value that could not be read counts for nothing, and VFs are "
        "left out unless a host has nothing else.",
    .matters =
        "Each host looks healthy by itself, but a job that spans both kinds may fail, or run at the slower "
        "one's pace.",
    .advice = "Give them the value that the others have, unless the difference is meant.",
    .word = word_odd_setting,
    .groups = {[](const Finding& finding) {
                 const Drift& drift = finding.detail_as<Drift>();
                 return std::optional(
                     Group{fmt::format("{}\n{}\n{}", drift_key(finding), drift.value, drift.usual)});
               },
               [](const Finding& finding) {
                 return std::optional(Group{drift_key(finding), most_separate_findings + 1});
               }},
    .drains = [](const Finding& finding) { return finding.detail_as<Drift>().harms; },
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

Sentences word_split_setting(const Finding& finding) {
  constexpr size_t most_groups = 4;
  const SplitSetting& split = *finding.detail_as<const SplitSetting*>();
  std::multimap<size_t, std::string, std::greater<>> by_size;
  for (const auto& [value, hosts] : split.hosts_by_value) {
    std::vector<std::string> names;
    for (const FleetHost* host : hosts) names.emplace_back(host->short_name());
    by_size.emplace(hosts.size(),
                    fmt::format("{} on {}{}", value, hosts_text(names),
                                hosts.size() > 1 ? " (" + counted(hosts.size(), "host") + ")" : ""));
  }
  std::vector<std::string> groups;
  for (auto& [size, text] : by_size) {
    if (groups.size() < most_groups) groups.push_back(std::move(text));
  }
  if (by_size.size() > most_groups) groups.push_back(counted(by_size.size() - most_groups, "more value"));
  return {fmt::format("No {} is the usual one: {}.", split.setting->label, join(groups, "; "))};
}

constexpr Rule split_setting_rule{
    .name = "split_setting",
    .kind = FindingKind::drift,
    .fires =
        "The hosts of a type differ in a setting, and no value is clearly the usual one. It blames no host. "
        "It is a "
        "warning if jobs that span the groups break or slow down, and otherwise info.",
    .matters = "A change is half done, or the groups are meant for different networks.",
    .advice = "Finish the change, or compare each group by itself.",
    .word = word_split_setting,
    .drains = never,
    // An entry for either group will do.
    .cover =
        [](const Finding& finding) {
          Cover cover{{}, finding.measurements.size()};
          for (const Measurement& each : finding.measurements) cover.places.push_back(each.at);
          for (const auto& [value, hosts] : finding.detail_as<const SplitSetting*>()->hosts_by_value)
            cover.needed = std::min(cover.needed, hosts.size());
          return cover;
        },
    .closing = Closing::not_kept,
};

/// Without a port, on any.
bool is_told_better(const FleetHost& host, const Setting& setting, const FleetPort* port) {
  return reports_itself(host, [&](const OwnFinding& own) {
    return std::ranges::count(split(setting.told_better_by, ' '), own.rule) > 0 &&
           (port == nullptr || own.device.empty() || own.device == port->device);
  });
}

void add_odd_setting(const OddHost& odd, Findings& findings) {
  const Setting& setting = *odd.setting;
  Drift drift{&odd};
  std::vector<const FleetPort*> ports;
  std::vector<std::string_view> values;
  std::vector<std::string_view> usuals;
  Measurements measurements;
  for (const Difference& each : odd.differences) {
    if (is_told_better(*odd.host, setting, each.port)) continue;
    ports.push_back(each.port);
    values.push_back(each.value);
    usuals.push_back(each.usual);
    drift.harms = drift.harms || (setting.harms != nullptr && setting.harms(each.value, each.usual));
    measurements.push_back({odd.host->ends_of(each.port)[0], std::string(setting.name),
                            typed_value(setting, each.value), typed_value(setting, each.usual)});
  }
  if (ports.empty()) return;
  drift.value = joined_values(values);
  drift.usual = joined_values(usuals);
  for (const FleetPort* port : ports) {
    if (port != nullptr && ports.size() < odd.host->ports.size()) drift.ports.push_back(port->name());
  }
  Finding& finding = findings.emplace_back(
      finding_on_host(odd_setting_rule, drift.harms ? Severity::warning : Severity::info, *odd.host, ports));
  finding.measurements = std::move(measurements);
  finding.weight = drift.harms ? 1 : 0;
  finding.detail = std::move(drift);
}

Finding split_finding(const SplitSetting& split) {
  Finding finding(split_setting_rule, split.is_harmful ? Severity::warning : Severity::info);
  for (const auto& [value, hosts] : split.hosts_by_value) {
    for (const FleetHost* host : hosts) {
      finding.measure(host->place(), std::string(split.setting->name), typed_value(*split.setting, value));
      if (is_told_better(*host, *split.setting, nullptr)) finding.severity = Severity::info;
    }
  }
  finding.detail = &split;
  return finding;
}

Findings find_drift(const FleetFacts& facts) {
  Findings findings;
  for (const OddHost& odd : facts.differences.odd) add_odd_setting(odd, findings);
  std::ranges::transform(facts.differences.split, std::back_inserter(findings), split_finding);
  return findings;
}

}  // namespace

void join_overruled(Findings& findings) {
  std::map<std::pair<std::string_view, std::string_view>, Finding*> by_host_and_rule;
  for (Finding& finding : findings) {
    if (const auto* drift = finding.detail_if<Drift>())
      by_host_and_rule[{drift->odd->host->short_name(), drift->odd->setting->overrules}] = &finding;
  }
  take_each(findings, [&](Finding& own) {
    const auto found = own.ends.empty() ? by_host_and_rule.end()
                                        : by_host_and_rule.find({own.ends[0].host(), own.rule->name});
    if (found == by_host_and_rule.end()) return false;
    found->second->nest(std::move(own), Role::effect);
    return true;
  });
}

const FleetFamily drift_family{{&odd_setting_rule, &split_setting_rule}, find_drift};

}  // namespace rdmakit
