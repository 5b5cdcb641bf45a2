#include "analysis/fabric/acknowledge.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "model/fabric/name_index.hpp"

namespace rdmakit {
namespace {

/// Which entry covers which place. A node that is gone is found in the expected cabling.
class Coverage {
 public:
  Coverage(const FabricCheck& check, const std::vector<Acknowledgement>& entries) {
    std::vector<NameIndex> indexes{NameIndex(*check.sweep.topology)};
    if (check.expected_cabling() != nullptr) indexes.emplace_back(*check.expected_cabling()->topology);
    for (const Acknowledgement& entry : entries) {
      for (const std::string& name : entry.names) {
        (has_wildcard(name) ? by_pattern_ : by_name_).emplace(to_lower(name), &entry);
        for (const NameIndex& index : indexes) {
          for (const PortRef port : index.ports_matching(name)) {
            by_port_.emplace(FabricEnd(port).identity(), &entry);
            names_something_.insert(&entry);
          }
        }
      }
    }
  }

  /// A cable is covered by either of its ends. Anything else must be covered whole.
  const Acknowledgement* of(const FabricEnds& ends, bool is_cable) const {
    std::vector<const Acknowledgement*> found;
    for (const FabricEnd& end : ends) found.push_back(of(end));
    const auto covered =
        std::find_if(found.begin(), found.end(), [](const auto* entry) { return entry != nullptr; });
    return covered != found.end() && (is_cable || std::count(found.begin(), found.end(), nullptr) == 0)
               ? *covered
               : nullptr;
  }
  bool names_something(const Acknowledgement& entry) const { return names_something_.contains(&entry); }

 private:
  const Acknowledgement* of(const FabricEnd& end) const {
    if (!end.node) return of_name(to_lower(end.gap->name));
    if (end.port) return find(by_port_, end.identity());
    const auto ports = end.node.ports();
    return of(FabricEnds(ports.begin(), ports.end()), false);
  }
  const Acknowledgement* of_name(const std::string& name) const {
    if (const Acknowledgement* entry = find(by_name_, name)) return entry;
    for (const auto& [pattern, entry] : by_pattern_) {
      if (name_matches(pattern, name)) return entry;
    }
    return nullptr;
  }
  template <class Key>
  static const Acknowledgement* find(const std::map<Key, const Acknowledgement*>& entries, const Key& key) {
    const auto found = entries.find(key);
    return found != entries.end() ? found->second : nullptr;
  }

  std::map<FabricEnd::Identity, const Acknowledgement*> by_port_;
  std::map<std::string, const Acknowledgement*> by_name_;
  std::map<std::string, const Acknowledgement*> by_pattern_;
  std::set<const Acknowledgement*> names_something_;
};

const Acknowledgement* entry_for(const FabricFinding& finding, const Coverage& coverage) {
  // An entry for a host does not excuse a fabric that nobody manages.
  if (finding.rule->kind == FindingKind::subnet_manager && finding.severity == Severity::critical)
    return nullptr;
  // A switch's restart is found cable by cable, and only an entry for the switch covers all of them.
  if (finding.is(FabricRule::switch_restart) || (finding.sign == Sign::planned && finding.ends.empty()))
    return coverage.of(finding.related, false);
  const auto& ends = finding.ends;
  // Ports that are silent together are named by the first of them.
  if (ends.size() == 1 && ends[0].port && !finding.members.empty()) {
    FabricEnds all;
    for (const FabricEnds& member : finding.members) all.push_back(member[0]);
    return coverage.of(all, false);
  }
  return coverage.of(ends, ends.size() == 2 && ends[0].port && ends[0].port.peer() == ends[1].port);
}

}  // namespace

void acknowledge(FabricFindings& findings, const FabricCheck& check,
                 const std::vector<Acknowledgement>& entries, const Warn& warn) {
  if (entries.empty()) return;
  const Coverage coverage(check, entries);
  std::set<const Acknowledgement*> used;
  for (FabricFinding& finding : findings) {
    const Acknowledgement* entry = finding.severity > Severity::info ? entry_for(finding, coverage) : nullptr;
    if (entry == nullptr) {
      // It still has a use if its switch is one of several that are gone.
      for (const FabricEnd& end : finding.is(FabricRule::switch_down) ? finding.related : FabricEnds())
        used.insert(coverage.of(FabricEnds{end}, false));
      continue;
    }
    finding.severity = Severity::info;
    finding.acknowledged = entry->reason;
    used.insert(entry);
  }
  const bool saw_everything = check.sweep.selected.size() == check.sweep.topology->port_count();
  for (const Acknowledgement& entry : entries) {
    if (used.contains(&entry) || (coverage.names_something(entry) && !saw_everything)) continue;
    warn(fmt::format("{}: the entry for {} matches no {}", entry.origin, entry.selection,
                     coverage.names_something(entry) ? "finding" : "node or port"));
  }
}

}  // namespace rdmakit
